# The published sizes and schedules: nothing is scaled. Needs a GPU.
source: public
seeds: 3
scores_mean_something: true
