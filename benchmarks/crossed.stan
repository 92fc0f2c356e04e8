// The recognition tree with race + (race|participant) + (1|item), non-centred and vectorized.
// Columns of the probits: Dn Do g1 g2.
data {
  int N, people, items;
  array[N] int participant, item;
  vector[N] race, is_old, is_correct, said_old, said_unsure, said_new;
}
parameters {
  row_vector[4] intercept, slope;
  vector<lower=0>[8] sigma;
  vector<lower=0>[4] item_sigma;
  cholesky_factor_corr[8] root;
  cholesky_factor_corr[4] item_root;
  matrix[people, 8] z;
  matrix[items, 4] item_z;
}
model {
  matrix[people, 8] person = rep_matrix(append_col(intercept, slope), people)
                             + z * diag_pre_multiply(sigma, root)';
  matrix[items, 4] item_effect = item_z * diag_pre_multiply(item_sigma, item_root)';
  matrix[N, 4] probit = person[participant, 1:4] + diag_pre_multiply(race, person[participant, 5:8])
                        + item_effect[item];
  vector[N] detect = Phi(is_old .* probit[:, 2] + (1 - is_old) .* probit[:, 1]);
  vector[N] unsure = Phi(probit[:, 3]);
  vector[N] guess = said_new + (said_old - said_new) .* Phi(probit[:, 4]);
  target += sum(log(1e-15 + is_correct .* detect
                    + (1 - detect) .* (said_unsure .* unsure + (1 - unsure) .* guess)));
  intercept ~ std_normal();
  slope ~ normal(0, 0.5);
  sigma ~ std_normal();
  item_sigma ~ std_normal();
  root ~ lkj_corr_cholesky(1);
  item_root ~ lkj_corr_cholesky(1);
  to_vector(z) ~ std_normal();
  to_vector(item_z) ~ std_normal();
}
