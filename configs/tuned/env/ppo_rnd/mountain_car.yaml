# @package _global_
# Without the entropy bonus, the policy can settle on the first route that it finds.
algo: {entropy_coef: 0.02, gae_lambda: 0.98, epochs: 6}
