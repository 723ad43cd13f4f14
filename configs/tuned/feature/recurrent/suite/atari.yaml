# @package _global_
network: {recurrent_size: 256}
