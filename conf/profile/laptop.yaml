# Every table on real data, at reduced sizes.
source: public
seeds: 2
scores_mean_something: true
