# What each preset's paper reports, by game or env id. The presets' headers name the papers.
published:
  dqn_2013: {budget: 10M frames, protocol: "average at epsilon 0.05", scores: {pong: 20, breakout: 168}}
  dqn_2015:
    budget: &frames 50M steps
    protocol: &best best checkpoint, no-op starts
    scores: {pong: 18.9, breakout: 401.2, montezuma_revenge: 0}
  double_dqn_2016: {budget: *frames, protocol: *best, scores: {pong: 20.9, breakout: 418.5, montezuma_revenge: 0}}
  dueling_2016: {budget: *frames, protocol: *best, scores: {pong: 21.0, breakout: 345.3, montezuma_revenge: 0}}
  prioritized_2016:
    budget: *frames
    protocol: best checkpoint, human starts
    scores: {pong: 18.9, breakout: 371.6, montezuma_revenge: 13}
  c51_2017: {budget: *frames, protocol: *best, scores: {pong: 20.9, breakout: 748, montezuma_revenge: 0}}
  qr_dqn_2018: {budget: *frames, protocol: *best, scores: {pong: 21.0, breakout: 742, montezuma_revenge: 0}}
  rainbow_2018: {budget: *frames, protocol: *best, scores: {pong: 20.9, breakout: 417.5, montezuma_revenge: 384}}
  rainbow_100k_2019: {budget: 100k steps, protocol: from a second-hand table, scores: {pong: -19.3, breakout: 1.9}}
  apex_2018: {budget: 5.7B steps, protocol: no-op starts, scores: {pong: 20.9, breakout: 800.9, montezuma_revenge: 2500}}
  ppo_atari_2017:
    budget: 10M steps
    protocol: last 100 training games
    scores: {pong: 20.7, breakout: 274.8, montezuma_revenge: 42}
  pqn_2024: {budget: 10M steps, protocol: "CleanRL's runs, with 8 envs", scores: {pong: 20.5, breakout: 384.9}}
  ppo_mujoco_2017:
    budget: 1M steps
    protocol: CleanRL's training episodes, v4 envs
    scores: {Hopper-v5: 2383, HalfCheetah-v5: 1443}
  sac_2018: {budget: 1M steps, protocol: read off the paper's plots, scores: {Hopper-v5: 3250, HalfCheetah-v5: 11250}}
  td3_2018: {budget: 1M steps, protocol: "CleanRL's runs, v4 envs", scores: {Hopper-v5: 3135, HalfCheetah-v5: 9583}}
  tqc_2020: {budget: 1M steps, protocol: "one run of RL Zoo, v3 envs", scores: {Hopper-v5: 3754, HalfCheetah-v5: 12090}}
  crossq_2024: {budget: 1M steps, protocol: "SimbaV2's 10 runs, v4 envs", scores: {Hopper-v5: 2467, HalfCheetah-v5: 12893}}
  iqn_2018: {budget: *frames, protocol: "the paper's, from PFRL's table", scores: {pong: 21, breakout: 734, seaquest: 30140}}
  rnd_2018: {budget: about 2B frames, protocol: "the paper's, from CleanRL's table", scores: {montezuma_revenge: 8152}}

# Values at intermediate budgets, in steps of 4 frames. `measure` names the episodes that count.
curves:
  # The Dopamine authors' baselines (google/dopamine, baselines/atari/data; Apache-2.0): the mean
  # training return over the preceding 1M frames, as [mean, lowest, highest] of 5 seeds, or 4.
  dopamine_dqn: &dopamine
    source: Dopamine's baselines
    measure: training
    window_steps: 250_000
    steps: [500_000, 1_250_000, 2_500_000, 10_000_000, 50_000_000]
    scores:
      pong: [[-18.4, -19.0, -17.1], [-11.2, -14.9, -8.0], [1.1, -2.8, 9.2], [18.0, 16.9, 18.9], [19.5, 19.2, 19.7]]
      breakout: [[7.1, 5.6, 8.1], [23.4, 22.6, 25.0], [51.9, 48.8, 57.0], [99.8, 82.2, 123], [199, 190, 221]]
      boxing: [[-3.0, -5.3, -0.5], [20.4, 16.8, 26.5], [53.9, 47.9, 57.9], [87.7, 85.3, 89.9], [93.7, 92.7, 94.2]]
      seaquest: [[288, 260, 323], [385, 342, 447], [951, 693, 1326], [3357, 2364, 4053], [5515, 2825, 6692]]
  dopamine_c51:
    <<: *dopamine
    scores:
      pong: [[-20.9, -20.9, -20.8], [-20.2, -20.5, -20.0], [-12.7, -13.6, -11.8], [15.8, 12.3, 18.2], [18.5, 17.4, 20.1]]
      breakout: [[2.3, 2.1, 2.4], [6.6, 5.8, 8.6], [23.7, 21.7, 25.6], [222, 190, 263], [314, 302, 331]]
      boxing: [[-39.3, -40.6, -38.8], [-22.4, -24.2, -20.8], [6.2, 5.3, 7.1], [86.3, 83.6, 90.0], [94.7, 93.7, 96.2]]
      seaquest: [[107, 99.5, 113], [211, 191, 229], [461, 401, 507], [1687, 1671, 1713], [1914, 1785, 2383]]
  dopamine_qr_dqn:
    <<: *dopamine
    scores:
      pong: [[-14.7, -15.8, -13.6], [11.8, 10.0, 15.4], [15.4, 14.1, 18.4], [19.1, 18.9, 19.3], [19.6, 19.5, 19.7]]
      breakout: [[18.6, 16.9, 19.7], [35.1, 33.2, 37.8], [38.3, 34.4, 40.4], [37.2, 34.4, 40.5], [71.3, 63.0, 82.7]]
      boxing: [[13.3, 11.9, 15.2], [60.1, 52.7, 71.2], [92.4, 90.0, 93.9], [96.4, 95.6, 97.3], [98.2, 97.7, 98.8]]
      seaquest: [[346, 331, 371], [869, 632, 1303], [2367, 2225, 2473], [4782, 4078, 5666], [5552, 4396, 6126]]
  dopamine_rainbow:
    <<: *dopamine
    scores:
      pong: [[-20.6, -20.7, -20.5], [-14.2, -17.9, -11.2], [12.4, 7.7, 16.0], [19.6, 18.6, 20.1], [20.2, 19.6, 20.4]]
      breakout: [[4.5, 3.8, 5.0], [19.4, 19.1, 19.8], [43.8, 39.6, 47.2], [49.7, 46.5, 52.2], [122, 88.9, 146]]
      boxing: [[-31.1, -33.0, -28.6], [16.9, 15.6, 19.1], [60.4, 55.9, 65.1], [95.3, 94.3, 96.4], [98.5, 98.2, 98.8]]
      seaquest: [[169, 164, 175], [498, 368, 647], [1571, 1512, 1613], [6325, 1714, 20705], [17007, 6225, 40967]]
  dopamine_iqn:
    <<: *dopamine
    scores:
      pong: [[-15.0, -17.9, -13.8], [-0.2, -4.4, 1.3], [14.0, 10.0, 16.1], [19.2, 18.1, 19.8], [19.7, 18.9, 20.2]]
      breakout: [[14.1, 13.3, 15.7], [30.7, 28.1, 34.1], [76.8, 71.9, 83.6], [153, 139, 165], [91.5, 77.6, 97.2]]
      boxing: [[5.2, 2.9, 7.7], [46.8, 33.5, 53.4], [86.0, 80.9, 88.3], [98.1, 97.3, 98.5], [98.3, 98.0, 98.7]]
      seaquest: [[357, 320, 391], [1262, 1090, 1445], [3392, 2300, 5255], [19928, 14632, 25158], [25757, 21306, 28883]]
  # The results.csv of Beyond The Rainbow's authors (VIPTankz/BeyondTheRainbowICML; MIT): the mean
  # of 100 evaluation episodes. It gives no seed range.
  btr_2025:
    source: Beyond The Rainbow's results
    measure: evaluation
    steps: [250_000, 500_000, 1_000_000, 1_250_000, 2_500_000, 5_000_000, 10_000_000, 50_000_000]
    scores:
      pong: [-20.6, -21.0, -13.1, -10.0, 9.2, 19.0, 20.3, 20.6]
      breakout: [2, 5, 35, 66, 173, 478, 454, 602]
      boxing: [-16.2, -21.7, 20.4, 0.3, 92.1, 99.1, 99.6, 100.0]
      seaquest: [120, 300, 467, 2290, 3115, 3497, 3526, 244429]
      battle_zone: [2040, 3973, 11947, 19300, 28400, 41513, 77987, 132700]
      double_dunk: [-23.9, -24.0, -24.0, -23.5, -23.4, -21.0, -8.3, 23.0]
      name_this_game: [451, 2110, 7025, 11015, 13449, 18941, 22191, 27654]
      phoenix: [20, 249, 5466, 13031, 13536, 31085, 70786, 303923]
      qbert: [68, 260, 281, 371, 2070, 6563, 15558, 38940]

# Random play and a professional human tester, from no-op starts with a cap of 108,000 frames.
# DeepMind's measurements, as published with its DQN Zoo.
random_and_human:
  alien: [227.8, 7127.7]
  amidar: [5.8, 1719.5]
  assault: [222.4, 742.0]
  asterix: [210.0, 8503.3]
  asteroids: [719.1, 47388.7]
  atlantis: [12850.0, 29028.1]
  bank_heist: [14.2, 753.1]
  battle_zone: [2360.0, 37187.5]
  beam_rider: [363.9, 16926.5]
  berzerk: [123.7, 2630.4]
  bowling: [23.1, 160.7]
  boxing: [0.1, 12.1]
  breakout: [1.7, 30.5]
  centipede: [2090.9, 12017.0]
  chopper_command: [811.0, 7387.8]
  crazy_climber: [10780.5, 35829.4]
  defender: [2874.5, 18688.9]
  demon_attack: [152.1, 1971.0]
  double_dunk: [-18.6, -16.4]
  enduro: [0.0, 860.5]
  fishing_derby: [-91.7, -38.7]
  freeway: [0.0, 29.6]
  frostbite: [65.2, 4334.7]
  gopher: [257.6, 2412.5]
  gravitar: [173.0, 3351.4]
  hero: [1027.0, 30826.4]
  ice_hockey: [-11.2, 0.9]
  jamesbond: [29.0, 302.8]
  kangaroo: [52.0, 3035.0]
  krull: [1598.0, 2665.5]
  kung_fu_master: [258.5, 22736.3]
  montezuma_revenge: [0.0, 4753.3]
  ms_pacman: [307.3, 6951.6]
  name_this_game: [2292.3, 8049.0]
  phoenix: [761.4, 7242.6]
  pitfall: [-229.4, 6463.7]
  pong: [-20.7, 14.6]
  private_eye: [24.9, 69571.3]
  qbert: [163.9, 13455.0]
  riverraid: [1338.5, 17118.0]
  road_runner: [11.5, 7845.0]
  robotank: [2.2, 11.9]
  seaquest: [68.4, 42054.7]
  skiing: [-17098.1, -4336.9]
  solaris: [1236.3, 12326.7]
  space_invaders: [148.0, 1668.7]
  star_gunner: [664.0, 10250.0]
  surround: [-10.0, 6.5]
  tennis: [-23.8, -8.3]
  time_pilot: [3568.0, 5229.2]
  tutankham: [11.4, 167.6]
  up_n_down: [533.4, 11693.2]
  venture: [0.0, 1187.5]
  video_pinball: [16256.9, 17667.9]
  wizard_of_wor: [563.5, 4756.5]
  yars_revenge: [3092.9, 54576.9]
  zaxxon: [32.5, 9173.3]
