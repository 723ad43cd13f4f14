# Every resolved value of every preset. A change here moves a reproduction.
apex_2018:
  format_version: 2
  preset_name: apex_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 5700000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 10000000, snapshot_episodes: 0, log_every: 500000, video_every: 0,
    watch: false}
  eval: {every: 50000000, episodes: 30, max_steps: auto, epsilon: 0.00164, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 12500, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: apex, _target_: rlrun.algos.apex.Apex, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 512, optimizer: {name: rmsprop, eps: 1.5e-07, beta1: 0.9,
    alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: 40.0, clip_element: null,
    learning_starts: 50000, update_every: 658, updates: 1, target_every: 2500, tau: 1.0, n_step: 3,
    reward_unit: 1.0, double: true, dueling: true, head_hidden: [512], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, loss: mse, actors: 360, actor_device: cpu,
    handover: 100, handover_episodes: false, hold_ratio: true, skip_key: null}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 2000000, alpha: 0.6, beta: 0.4, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: ladder, start: 0.4, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
apex_episodic:
  format_version: 2
  preset_name: apex_episodic
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: null, episodes: 200, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 5000, episodes: 20, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: cartpole, id: CartPole-v1, game: null, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: null, clip_reward: false, life_loss: false, stack: 1, padding: repeat,
    frame_size: null, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 1, max_pool: false,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: apex, _target_: rlrun.algos.apex.Apex, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 64, optimizer: {name: rmsprop, eps: 1.5e-07, beta1: 0.9,
    alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: 40.0, clip_element: null,
    learning_starts: 1000, update_every: 1, updates: 1, target_every: 2500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: true, dueling: true, head_hidden: [], noisy: 0.0, shared_bias: false,
    torso_gradient: 1.0, loss: mse, actors: 2, actor_device: cpu, handover: 100000,
    handover_episodes: true, hold_ratio: true, skip_key: out_of_play}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [256, 256], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 2000000, alpha: 0.6, beta: 0.4, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: exponential, start: 0.9, end: 0.05, steps: null, fraction: 0.1, delay: 1000,
    decay: 0.9999, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
atari_fast:
  format_version: 2
  preset_name: atari_fast
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1400000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 200000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 20, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 28, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 42, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: true, legacy_observations: false}
  algo: {name: qdu, _target_: rlrun.algos.qdu.QDU, gamma: 0.98, lr: 0.001,
    lr_schedule: {name: linear, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 64, optimizer: {name: adam, eps: 0.0001, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 5000, update_every: 14, updates: 1, target_every: 100, tau: 1.0, n_step: 5,
    reward_unit: 1.0, double: false, dueling: true, head_hidden: [], noisy: 0.0, shared_bias: false,
    torso_gradient: 1.0, death_weight: 1.0, death: life_loss, death_key: death}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [256], recurrent: none, recurrent_size: 64,
    activation: relu, layer_norm: dense, layer_norm_affine: false, init: default, normalize: true,
    normalize_floor: 0.016, normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 300000, alpha: 0.3, beta: 0.0, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 40000, fraction: 0.1, delay: 0,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
btr_2025:
  format_version: 2
  preset_name: btr_2025
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 100, max_steps: auto, epsilon: 0.01, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 64, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: repeat,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: btr, _target_: rlrun.algos.btr.BTR, gamma: 0.997, lr: 0.0001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 256, optimizer: {name: adam, eps: 1.953125e-05,
    beta1: 0.9, alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0,
    clip_element: null, learning_starts: 200000, update_every: 64, updates: 1, target_every: 500,
    tau: 1.0, n_step: 3, reward_unit: 1.0, double: false, dueling: true, head_hidden: [512],
    noisy: 0.5, shared_bias: false, torso_gradient: 1.0, quantiles: 8, target_quantiles: 8,
    acting_quantiles: 8, cosines: 64, kappa: 1.0, temperature: 0.03, munchausen_scale: 0.9,
    munchausen_clip: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [], padding: valid, residual: [32, 64,
    64], spectral_norm: true, final_pool: true, hidden: [], recurrent: none, recurrent_size: 64,
    activation: relu, layer_norm: none, layer_norm_affine: true, init: default, normalize: false,
    normalize_floor: 0.016, normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 1048576, alpha: 0.2, beta: 0.0, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: exponential, start: 1.0, end: 0.01, steps: null, fraction: 0.1, delay: 0,
    decay: 0.9999995, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
c51_2017:
  format_version: 2
  preset_name: c51_2017
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: c51, _target_: rlrun.algos.c51.C51, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0, clip_element: null,
    learning_starts: 50000, update_every: 4, updates: 1, target_every: 2500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, atoms: 51, v_min: -10.0, v_max: 10.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
crossq_2024:
  format_version: 2
  preset_name: crossq_2024
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 10000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: half_cheetah, id: HalfCheetah-v5, game: null, num_envs: 1, backend: auto,
    num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: null, clip_reward: false, life_loss: false,
    stack: 1, padding: repeat, frame_size: null, crop_top: 0, resize: area, sticky: 0.0,
    frame_skip: 1, max_pool: false, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: crossq, _target_: rlrun.algos.crossq.CrossQ, gamma: 0.99, lr: 0.001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 256, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.5,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 5000, update_every: 1, updates: 1, target_every: 100, tau: 1.0, n_step: 1,
    reward_unit: 1.0, critics: 2, policy_delay: 3, renorm_momentum: 0.01, renorm_warmup: 100000,
    temperature: 1.0, learn_temperature: true, target_entropy: auto, noise_correlation: 0.0,
    actor_hidden: [256, 256], critic_hidden: [2048, 2048]}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [], recurrent: none, recurrent_size: 64,
    activation: relu, layer_norm: none, layer_norm_affine: true, init: default, normalize: false,
    normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dopamine_c51:
  format_version: 2
  preset_name: dopamine_c51
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 10, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: c51, _target_: rlrun.algos.c51.C51, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, atoms: 51, v_min: -10.0, v_max: 10.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: same, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: fan_in, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 250000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dopamine_dqn:
  format_version: 2
  preset_name: dopamine_dqn
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 10, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.00015, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, loss: mse}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: same, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: xavier, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 250000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dopamine_iqn:
  format_version: 2
  preset_name: dopamine_iqn
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 10, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: iqn, _target_: rlrun.algos.iqn.IQN, gamma: 0.99, lr: 5.0e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 3,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [512], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, quantiles: 64, target_quantiles: 64,
    acting_quantiles: 32, cosines: 64, kappa: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: same, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: fan_in, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 250000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dopamine_qr_dqn:
  format_version: 2
  preset_name: dopamine_qr_dqn
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 10, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: qr_dqn, _target_: rlrun.algos.qr_dqn.QRDQN, gamma: 0.99, lr: 5.0e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 3,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, quantiles: 200, kappa: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: same, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: fan_in, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 1000000, alpha: 0.5, beta: 0.0, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 250000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dopamine_rainbow:
  format_version: 2
  preset_name: dopamine_rainbow
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 10, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.25, frame_skip: 4, max_pool: true,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: rainbow, _target_: rlrun.algos.c51.C51, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.00015, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 3,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, atoms: 51, v_min: -10.0, v_max: 10.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: same, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: fan_in, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 1000000, alpha: 0.5, beta: 0.5, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 250000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
double_dqn_2016:
  format_version: 2
  preset_name: double_dqn_2016
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: double_dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 9.765625e-06,
    beta1: 0.9, alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: null,
    clip_element: null, learning_starts: 50000, update_every: 4, updates: 1, target_every: 7500,
    tau: 1.0, n_step: 1, reward_unit: 1.0, double: true, dueling: false, head_hidden: [],
    noisy: 0.0, shared_bias: true, torso_gradient: 1.0, loss: huber}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
double_dqn_tanh:
  format_version: 2
  preset_name: double_dqn_tanh
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 5000, episodes: 20, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: cartpole, id: CartPole-v1, game: null, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: null, clip_reward: false, life_loss: false, stack: 1, padding: repeat,
    frame_size: null, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 1, max_pool: false,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: double_dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 0.0005,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 100, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: 1.0,
    learning_starts: 100, update_every: 1, updates: 1, target_every: 200, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: true, dueling: true, head_hidden: [], noisy: 0.0, shared_bias: false,
    torso_gradient: 1.0, loss: mse}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [100, 100], recurrent: none,
    recurrent_size: 64, activation: tanh, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 50000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: exponential, start: 1.0, end: 0.01, steps: 20000, fraction: 0.1, delay: 0,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dqn_2013:
  format_version: 2
  preset_name: dqn_2013
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 5000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 50000, episodes: 10, max_steps: auto, epsilon: 0.05, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 34, resize: bilinear, sticky: 0.0, frame_skip: 4, max_pool: false,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.95, lr: 0.0002,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 1.0e-06, beta1: 0.9,
    alpha: 0.99, centered: false, eps_inside_root: true}, clip_norm: null, clip_element: null,
    learning_starts: 100, update_every: 1, updates: 1, target_every: 1, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, loss: mse}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[16, 8, 4], [32, 4, 2]], padding: valid,
    residual: [], spectral_norm: false, final_pool: false, hidden: [256], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true,
    init: small_normal, normalize: false, normalize_floor: 0.016, normalize_clip: 5.0, crop: [0.0,
    0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.1, steps: 1000000, fraction: 0.1, delay: 0,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dqn_2015:
  format_version: 2
  preset_name: dqn_2015
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: 4500, epsilon: 0.05, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 9.765625e-06,
    beta1: 0.9, alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: null,
    clip_element: null, learning_starts: 50000, update_every: 4, updates: 1, target_every: 2500,
    tau: 1.0, n_step: 1, reward_unit: 1.0, double: false, dueling: false, head_hidden: [],
    noisy: 0.0, shared_bias: false, torso_gradient: 1.0, loss: huber}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.1, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dqn_cropped:
  format_version: 2
  preset_name: dqn_cropped
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: null, episodes: 10000, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 100, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 10, max_steps: 10000, epsilon: 0.0, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 10000, clip_reward: false, life_loss: false, stack: 4,
    padding: repeat, frame_size: 84, crop_top: 50, resize: bicubic, sticky: 0.25, frame_skip: [2,
    4], max_pool: false, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 0.001, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 50000, update_every: 4, updates: 1, target_every: 2500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, loss: mse}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.1, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
dueling_2016:
  format_version: 2
  preset_name: dueling_2016
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: dueling_dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 9.765625e-06,
    beta1: 0.9, alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: 10.0,
    clip_element: null, learning_starts: 50000, update_every: 4, updates: 1, target_every: 7500,
    tau: 1.0, n_step: 1, reward_unit: 1.0, double: true, dueling: true, head_hidden: [512],
    noisy: 0.0, shared_bias: false, torso_gradient: 0.7071067811865476, loss: huber}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
iqn_2018:
  format_version: 2
  preset_name: iqn_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: iqn, _target_: rlrun.algos.iqn.IQN, gamma: 0.99, lr: 5.0e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [512], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, quantiles: 64, target_quantiles: 64,
    acting_quantiles: 64, cosines: 64, kappa: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
ppo_atari_2017:
  format_version: 2
  preset_name: ppo_atari_2017
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 10000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: true}
  env: {name: pong, id: null, game: pong, num_envs: 8, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: true, legacy_observations: false}
  algo: {name: ppo, _target_: rlrun.algos.ppo.PPO, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: linear, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 256, optimizer: {name: adam, eps: 1.0e-05, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 0.5, clip_element: null,
    rollout: 128, epochs: 3, gae_lambda: 0.95, clip: 0.1, clip_value: null,
    clip_schedule: {name: linear, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null}, value_coef: 1.0, entropy_coef: 0.01, normalize_advantage: minibatch,
    normalize_reward: false, share_torso: true, actor_hidden: [], critic_hidden: [], log_sigma: 0.0,
    tanh_mean: false, noise_correlation: 0.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: orthogonal, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: rollout, capacity: 100000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
ppo_mujoco_2017:
  format_version: 2
  preset_name: ppo_mujoco_2017
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 2048, video_every: 0, watch: false}
  eval: {every: 100000, episodes: 20, max_steps: auto, epsilon: 0.0, sample: true}
  env: {name: hopper, id: Hopper-v5, game: null, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: null, clip_reward: false, life_loss: false, stack: 1, padding: repeat,
    frame_size: null, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 1, max_pool: false,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: ppo, _target_: rlrun.algos.ppo.PPO, gamma: 0.99, lr: 0.0003,
    lr_schedule: {name: linear, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 64, optimizer: {name: adam, eps: 1.0e-05, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 0.5, clip_element: null,
    rollout: 2048, epochs: 10, gae_lambda: 0.95, clip: 0.2, clip_value: 0.2,
    clip_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null}, value_coef: 0.25, entropy_coef: 0.0, normalize_advantage: minibatch,
    normalize_reward: true, share_torso: false, actor_hidden: [], critic_hidden: [], log_sigma: 0.0,
    tanh_mean: false, noise_correlation: 0.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [64, 64], recurrent: none, recurrent_size: 64,
    activation: tanh, layer_norm: none, layer_norm_affine: true, init: orthogonal, normalize: true,
    normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: rollout, capacity: 100000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
ppo_single_epoch:
  format_version: 2
  preset_name: ppo_single_epoch
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 12800000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 128000, snapshot_episodes: 0, log_every: 6400, video_every: 0, watch: false}
  eval: {every: 640, episodes: 1, max_steps: auto, epsilon: 0.0, sample: true}
  env: {name: mountain_car_continuous, id: MountainCarContinuous-v0, game: null, num_envs: 1,
    backend: auto, num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: null, clip_reward: false, life_loss: false,
    stack: 1, padding: repeat, frame_size: null, crop_top: 0, resize: area, sticky: 0.0,
    frame_skip: 1, max_pool: false, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: ppo, _target_: rlrun.algos.ppo.PPO, gamma: 0.99, lr: 0.0001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 64, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 0.5, clip_element: null,
    rollout: 640, epochs: 1, gae_lambda: 0.95, clip: 0.3, clip_value: 0.3,
    clip_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null}, value_coef: 0.25, entropy_coef: 0.0, normalize_advantage: rollout,
    normalize_reward: false, share_torso: false, actor_hidden: [128], critic_hidden: [],
    log_sigma: null, tanh_mean: true, noise_correlation: 0.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [128, 128], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: rollout, capacity: 100000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
pqn_2024:
  format_version: 2
  preset_name: pqn_2024
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 40960, video_every: 0, watch: false}
  eval: {every: 1000000, episodes: 8, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 128, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: repeat,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: true, legacy_observations: false}
  algo: {name: pqn, _target_: rlrun.algos.pqn.PQN, gamma: 0.99, lr: 0.00025,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 128, optimizer: {name: radam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0, clip_element: null,
    rollout: 32, epochs: 2, gae_lambda: 0.65, reward_scale: 1.0, reward_unit: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: all, layer_norm_affine: true,
    init: he, normalize: false, normalize_floor: 0.016, normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: rollout, capacity: 100000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.001, steps: null, fraction: 0.1, delay: 0,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
prioritized_2016:
  format_version: 2
  preset_name: prioritized_2016
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.01, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: double_dqn, _target_: rlrun.algos.dqn.DQN, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: rmsprop, eps: 6.1035e-07,
    beta1: 0.9, alpha: 0.95, centered: true, eps_inside_root: true}, clip_norm: null,
    clip_element: null, learning_starts: 50000, update_every: 4, updates: 1, target_every: 7500,
    tau: 1.0, n_step: 1, reward_unit: 1.0, double: true, dueling: false, head_hidden: [],
    noisy: 0.0, shared_bias: true, torso_gradient: 1.0, loss: huber_after_weight}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4,
    end: 1.0, steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.001,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
qdu_montezuma:
  format_version: 2
  preset_name: qdu_montezuma
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 100000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 1000000, episodes: 10, max_steps: auto, epsilon: 0.01, sample: false}
  env: {name: montezuma, id: null, game: montezuma_revenge, num_envs: 12, backend: auto,
    num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: 27000, clip_reward: true, life_loss: false,
    stack: 4, padding: zeros, frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4,
    max_pool: true, noops: 30, fire_reset: true, legacy_observations: false}
  algo: {name: qdu, _target_: rlrun.algos.qdu.QDU, gamma: 0.995, lr: 0.0001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 512, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 120000, update_every: 48, updates: 1, target_every: 500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [512], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, death_weight: 1.0, death: terminated, death_key: death}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: unit_norm, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 200000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
qr_dqn_2018:
  format_version: 2
  preset_name: qr_dqn_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: qr_dqn, _target_: rlrun.algos.qr_dqn.QRDQN, gamma: 0.99, lr: 5.0e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.0003125, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0, clip_element: null,
    learning_starts: 50000, update_every: 4, updates: 1, target_every: 2500, tau: 1.0, n_step: 1,
    reward_unit: 1.0, double: false, dueling: false, head_hidden: [], noisy: 0.0,
    shared_bias: false, torso_gradient: 1.0, quantiles: 200, kappa: 1.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [512],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.01, steps: 1000000, fraction: 0.1, delay: 50000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
rainbow_100k_2019:
  format_version: 2
  preset_name: rainbow_100k_2019
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 100000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 0, episodes: 100, max_steps: auto, epsilon: 0.001, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: rainbow, _target_: rlrun.algos.c51.C51, gamma: 0.99, lr: 0.0001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.00015, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0, clip_element: null,
    learning_starts: 1600, update_every: 1, updates: 1, target_every: 2000, tau: 1.0, n_step: 20,
    reward_unit: 1.0, double: true, dueling: true, head_hidden: [256], noisy: 0.1,
    shared_bias: false, torso_gradient: 1.0, atoms: 51, v_min: -10.0, v_max: 10.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 5, 5], [64, 5, 5]], padding: valid,
    residual: [], spectral_norm: false, final_pool: false, hidden: [], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.016, normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 100000, alpha: 0.5, beta: {name: linear, start: 0.4,
    end: 1.0, steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 0.0, end: 0.0, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
rainbow_2018:
  format_version: 2
  preset_name: rainbow_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 50000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 100000, snapshot_episodes: 0, log_every: 5000, video_every: 0, watch: false}
  eval: {every: 250000, episodes: 30, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: pong, id: null, game: pong, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: 27000, clip_reward: true, life_loss: true, stack: 4, padding: zeros,
    frame_size: 84, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 4, max_pool: true,
    noops: 30, fire_reset: false, legacy_observations: false}
  algo: {name: rainbow, _target_: rlrun.algos.c51.C51, gamma: 0.99, lr: 6.25e-05,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 32, optimizer: {name: adam, eps: 0.00015625, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: 10.0, clip_element: null,
    learning_starts: 20000, update_every: 4, updates: 1, target_every: 2000, tau: 1.0, n_step: 3,
    reward_unit: 1.0, double: true, dueling: true, head_hidden: [512], noisy: 0.5,
    shared_bias: false, torso_gradient: 1.0, atoms: 51, v_min: -10.0, v_max: 10.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: default, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: prioritized, capacity: 1000000, alpha: 0.5, beta: {name: linear, start: 0.4,
    end: 1.0, steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.001,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 0.0, end: 0.0, steps: 1000000, fraction: 0.1, delay: 20000,
    decay: null, spread: 7.0, persistence: 0.0}
  cluster: {address: null}
rnd_2018:
  format_version: 2
  preset_name: rnd_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 491520000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 5000000, snapshot_episodes: 0, log_every: 100000, video_every: 0,
    watch: false}
  eval: {every: 10000000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: true}
  env: {name: montezuma, id: null, game: montezuma_revenge, num_envs: 128, backend: auto,
    num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: 4500, clip_reward: true, life_loss: false,
    stack: 4, padding: zeros, frame_size: 84, crop_top: 0, resize: area, sticky: 0.25,
    frame_skip: 4, max_pool: true, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: ppo_rnd, _target_: rlrun.algos.ppo_rnd.PPORND, gamma: 0.999, lr: 0.0001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 4096, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    rollout: 128, epochs: 4, gae_lambda: 0.95, clip: 0.1, clip_value: null,
    clip_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null}, value_coef: 0.5, entropy_coef: 0.001, normalize_advantage: none,
    normalize_reward: false, share_torso: auto, actor_hidden: [448], critic_hidden: [448],
    log_sigma: 0.0, tanh_mean: false, noise_correlation: 0.0, intrinsic_gamma: 0.99,
    intrinsic_coef: 1.0, extrinsic_coef: 2.0, predictor_fraction: 0.25, predictor_hidden: [512,
    512], target_hidden: [], embedding_size: 512}
  network: {name: auto, _target_: null, kwargs: {}, conv: [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
    padding: valid, residual: [], spectral_norm: false, final_pool: false, hidden: [256, 448],
    recurrent: none, recurrent_size: 64, activation: relu, layer_norm: none,
    layer_norm_affine: true, init: orthogonal, normalize: false, normalize_floor: 0.016,
    normalize_clip: 5.0, crop: [0.0, 0.0]}
  buffer: {name: rollout, capacity: 100000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
sac_2018:
  format_version: 2
  preset_name: sac_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 10000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: hopper, id: Hopper-v5, game: null, num_envs: 1, backend: auto, num_workers: auto,
    timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false, exclude_observations: [],
    info_keys: [], max_steps: null, clip_reward: false, life_loss: false, stack: 1, padding: repeat,
    frame_size: null, crop_top: 0, resize: area, sticky: 0.0, frame_skip: 1, max_pool: false,
    noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: sac, _target_: rlrun.algos.sac.SAC, gamma: 0.99, lr: 0.0003,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 256, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 10000, update_every: 1, updates: 1, target_every: 1, tau: 0.005, n_step: 1,
    reward_unit: 1.0, temperature: 1.0, learn_temperature: true, target_entropy: auto,
    noise_correlation: 0.0}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [256, 256], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
td3_2018:
  format_version: 2
  preset_name: td3_2018
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 5000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: half_cheetah, id: HalfCheetah-v5, game: null, num_envs: 1, backend: auto,
    num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: null, clip_reward: false, life_loss: false,
    stack: 1, padding: repeat, frame_size: null, crop_top: 0, resize: area, sticky: 0.0,
    frame_skip: 1, max_pool: false, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: td3, _target_: rlrun.algos.td3.TD3, gamma: 0.99, lr: 0.001,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 100, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 10000, update_every: 1, updates: 1, target_every: 2, tau: 0.005, n_step: 1,
    reward_unit: 1.0, critics: 2, policy_delay: 2, action_noise: 0.1, target_noise: 0.2,
    target_noise_clip: 0.5, noise_correlation: 0.0, actor_hidden: [], critic_hidden: []}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [400, 300], recurrent: none,
    recurrent_size: 64, activation: relu, layer_norm: none, layer_norm_affine: true, init: default,
    normalize: false, normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
tqc_2020:
  format_version: 2
  preset_name: tqc_2020
  seed: 0
  device: auto
  threads: auto
  compile: auto
  precision: auto
  callbacks: []
  logger: {}
  train: {steps: 1000000, episodes: null, stop_score: null, budget_history: [], init_from: null,
    checkpoint_every: 50000, snapshot_episodes: 0, log_every: 1000, video_every: 0, watch: false}
  eval: {every: 10000, episodes: 10, max_steps: auto, epsilon: 0.0, sample: false}
  env: {name: half_cheetah, id: HalfCheetah-v5, game: null, num_envs: 1, backend: auto,
    num_workers: auto, timeout: 600.0, kwargs: {}, wrappers: [], action_mask: false,
    exclude_observations: [], info_keys: [], max_steps: null, clip_reward: false, life_loss: false,
    stack: 1, padding: repeat, frame_size: null, crop_top: 0, resize: area, sticky: 0.0,
    frame_skip: 1, max_pool: false, noops: 0, fire_reset: false, legacy_observations: false}
  algo: {name: tqc, _target_: rlrun.algos.tqc.TQC, gamma: 0.99, lr: 0.0003,
    lr_schedule: {name: constant, start: 1.0, end: 0.0, steps: null, fraction: 1.0, delay: 0,
    decay: null, spread: 7.0}, batch_size: 256, optimizer: {name: adam, eps: 1.0e-08, beta1: 0.9,
    alpha: 0.95, centered: false, eps_inside_root: false}, clip_norm: null, clip_element: null,
    learning_starts: 10000, update_every: 1, updates: 1, target_every: 1, tau: 0.005, n_step: 1,
    reward_unit: 1.0, critics: 5, quantiles: 25, dropped_quantiles: 2, policy_delay: 1,
    temperature: 1.0, learn_temperature: true, target_entropy: auto, noise_correlation: 0.0,
    actor_hidden: [256, 256], critic_hidden: [512, 512, 512]}
  network: {name: auto, _target_: null, kwargs: {}, conv: auto, padding: valid, residual: [],
    spectral_norm: false, final_pool: false, hidden: [], recurrent: none, recurrent_size: 64,
    activation: relu, layer_norm: none, layer_norm_affine: true, init: default, normalize: false,
    normalize_floor: 0.0001, normalize_clip: 10.0, crop: [0.0, 0.0]}
  buffer: {name: uniform, capacity: 1000000, alpha: 0.6, beta: {name: linear, start: 0.4, end: 1.0,
    steps: null, fraction: 1.0, delay: 0, decay: null, spread: 7.0}, uniform_mix: 0.0,
    relabel_fraction: 0.8, goal_strategy: future, sequence_length: 16, burn_in: 8, storage: auto}
  schedule: {name: linear, start: 1.0, end: 0.05, steps: null, fraction: 0.1, delay: 0, decay: null,
    spread: 7.0, persistence: 0.0}
  cluster: {address: null}
