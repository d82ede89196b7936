# Each paper's baseline and proposed method, small, and really learning.
source: simulated
seeds: 1
scores_mean_something: true
