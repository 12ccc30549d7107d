<?xml version="1.0" encoding="utf-8"?>
<!-- Written by bayesparity. The next run replaces this file. -->
<testsuites name="bayesparity" tests="80" failures="0" errors="0" skipped="2">
  <testsuite name="Python against R against the paper's Table 2" tests="80" failures="0" errors="0" skipped="2" time="27.889" timestamp="2027-01-02T17:45:47+00:00">
    <properties>
      <property name="seed" value="1" />
      <property name="command" value="bayesparity report --seed 1 --r-mode live" />
      <property name="bayesparity" value="0.1.0" />
      <property name="Python" value="3.11.7" />
      <property name="numpy" value="2.4.6" />
      <property name="scipy" value="1.17.1" />
      <property name="pandas" value="3.1.2" />
      <property name="numba" value="0.68.1" />
      <property name="hypothesis" value="6.179.0" />
      <property name="LearnBayes" value="2.15.1" />
      <property name="MASS" value="7.3-58.2" />
      <property name="MCMCpack" value="1.6-3" />
      <property name="Matrix" value="1.5-3" />
      <property name="MatrixModels" value="0.5-1" />
      <property name="R" value="4.2.2" />
      <property name="Rcpp" value="1.0.10" />
      <property name="SparseM" value="1.81" />
      <property name="bayesm" value="3.1-5" />
      <property name="coda" value="0.19-4" />
      <property name="lattice" value="0.20-45" />
      <property name="mcmc" value="0.9-7" />
      <property name="mpmath" value="1.4.1" />
      <property name="quantreg" value="5.94" />
      <property name="rjags" value="4-13" />
      <property name="survival" value="3.5-3" />
    </properties>
    <testcase name="table-2" classname="Table 2" time="3.470">
      <skipped type="known" message="The table differs from Python and R in sigma2. It agrees in alpha and beta.">KNOWN table-2 (published)
  The table differs from Python and R in sigma2. It agrees in alpha and beta.
  Differs: 7 of the 7 cells of sigma2 miss Python and R, by 47 to 176 Monte Carlo errors: its mean is printed as 0.697669, and Python gives 1.5473.
  Diagnosis: Python's sigma2 is the reciprocal of the table's, as a precision is of a variance: use 1 / sigma2 to match it, unless the table's row is mislabelled. [reciprocal]
  Declared as known: The row that the paper prints as σ² matches the precision 1/σ², not the variance. BUGS's dnorm takes a precision, which is the likely cause, but the paper prints no model code. Its conclusion stands: the 95% interval for σ² still contains the true value, 1.</skipped>
    </testcase>
    <testcase name="figure-1" classname="The paper's figures" time="1.234">
      <system-out>PASS figure-1 (values)
  Python equals R.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On one set of inputs.</system-out>
    </testcase>
    <testcase name="figures-2-to-4" classname="The paper's figures" time="2.621">
      <system-out>PASS figures-2-to-4 (distribution)
  Python has the same distribution as R for alpha, beta and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 9,000 draws; Python has 9,000 draws.</system-out>
    </testcase>
    <testcase name="jeffreys-block-lockstep" classname="Draw for draw" time="1.090">
      <system-out>PASS jeffreys-block-lockstep (lockstep)
  Equal draw for draw: given R's 30,000 variates, Python returns the same 30,000 values, with a largest relative difference of 2e-14.
  Resolution: Each value to relative 1e-09, with no sampling error. Draws that take either sign are measured against their median size at least.
  Scope: On the given arguments, and the variates of 1 run of R.</system-out>
    </testcase>
    <testcase name="jeffreys-single-lockstep" classname="Draw for draw" time="1.241">
      <system-out>PASS jeffreys-single-lockstep (lockstep)
  Equal draw for draw: given R's 30,000 variates, Python returns the same 30,000 values, with a largest relative difference of 1e-14.
  Resolution: Each value to relative 1e-09, with no sampling error. Draws that take either sign are measured against their median size at least.
  Scope: On the given arguments, and the variates of 1 run of R.</system-out>
    </testcase>
    <testcase name="jeffreys-exact-values" classname="Properties" time="1.014">
      <system-out>PASS jeffreys-exact-values (values)
  Python equals R on 100 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 100 inputs with u, v and y generated.</system-out>
    </testcase>
    <testcase name="flat-sigma-exact-values" classname="Properties" time="0.878">
      <system-out>PASS flat-sigma-exact-values (values)
  Python equals R on 100 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 100 inputs with u, v and y generated.</system-out>
    </testcase>
    <testcase name="conjugate-prior-exact-values" classname="Properties" time="1.075">
      <system-out>PASS conjugate-prior-exact-values (values)
  Python equals R on 100 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 100 inputs with u, v, y, mean, precisions, shape and scale generated.</system-out>
    </testcase>
    <testcase name="regression-equivariance" classname="Properties" time="0.757">
      <system-out>PASS regression-equivariance (values)
  Moved equals Original on 100 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 100 inputs with x_shift, x_scale, y_shift, y_scale and update generated.</system-out>
    </testcase>
    <testcase name="jeffreys-coverage" classname="Properties" time="0.615">
      <system-out>PASS jeffreys-coverage (calibration)
  Python's intervals cover as they should in 4,000 replicates at fixed parameters. Ranks are uniform for 3 parameters.
  Resolution: The ranks' distribution is within 0.049 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `alpha`, `beta` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 167 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="flat-sigma-lockstep" classname="Model library" time="0.342">
      <system-out>PASS flat-sigma-lockstep (lockstep)
  Equal draw for draw: given R's 3,000 variates, Python returns the same 3,000 values, with a largest relative difference of 1e-14.
  Resolution: Each value to relative 1e-09, with no sampling error. Draws that take either sign are measured against their median size at least.
  Scope: On the given arguments, and the variates of 1 run of R.</system-out>
    </testcase>
    <testcase name="conjugate-prior-lockstep" classname="Model library" time="0.417">
      <system-out>PASS conjugate-prior-lockstep (lockstep)
  Equal draw for draw: given R's 4,000 variates, Python returns the same 4,000 values, with a largest relative difference of 8e-14.
  Resolution: Each value to relative 1e-09, with no sampling error.
  Scope: On the given arguments, and the variates of 1 run of R.</system-out>
    </testcase>
    <testcase name="conjugate-prior-calibration" classname="Model library" time="0.682">
      <system-out>PASS conjugate-prior-calibration (calibration)
  Python's intervals cover as they should in 1,600 replicates simulated from the prior. Ranks are uniform for 3 parameters, 3 pairs and the log-likelihood, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.100 of uniform at the median, and closer in the tails. A gap of 0.1 is about a bias of 0.25 sd, or intervals 15% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.1 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `alpha`, `beta` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 173 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="independent-prior-distribution" classname="Model library" time="1.942">
      <system-out>PASS independent-prior-distribution (distribution)
  Python has the same distribution as R for alpha, beta[1], beta[2] and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="independent-prior-calibration" classname="Model library" time="0.612">
      <system-out>PASS independent-prior-calibration (calibration)
  Python's intervals cover as they should in 1,600 replicates simulated from the prior. Ranks are uniform for 3 parameters, 3 pairs and the log-likelihood, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.093 of uniform at the median, and closer in the tails. A gap of 0.1 is about a bias of 0.25 sd, or intervals 15% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.1 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `alpha`, `beta` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 161 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="mcmcregress" classname="Independent references" time="1.531">
      <system-out>PASS mcmcregress (distribution)
  Python has the same distribution as R for alpha, beta[1], beta[2] and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="runireggibbs" classname="Independent references" time="1.931">
      <system-out>PASS runireggibbs (distribution)
  Python has the same distribution as R for alpha, beta[1], beta[2] and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Read as a chain, so its serial dependence may differ, and does: alpha, beta[2] and beta[1]. The lag-1 autocorrelation of alpha is 0.05 in R and 0.78 in Python. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 5,000 draws; Python has 50,000 draws.</system-out>
    </testcase>
    <testcase name="runireg" classname="Independent references" time="0.739">
      <system-out>PASS runireg (distribution)
  Python has the same distribution as R for alpha, beta[1], beta[2] and sigma2, over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="blinreg" classname="Independent references" time="0.564">
      <system-out>PASS blinreg (distribution)
  Python has the same distribution as R for alpha, beta[1], beta[2] and sigma2, over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: alpha, beta and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: alpha, beta and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="lm-confint-predict" classname="Independent references" time="0.359">
      <system-out>PASS lm-confint-predict (values)
  Python equals R on 8 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 8 inputs with formula generated.
  Python, bayesparity/models/regression/limits.py:47: Mixed each run's seed into `return np.random.default_rng(rng)`.</system-out>
    </testcase>
    <testcase name="jags-precision-matches-table-2" classname="Independent references" time="0.709">
      <system-out>PASS jags-precision-matches-table-2 (published)
  All 21 cells of the table agree with R.
  Resolution: The table's own, from its printed digits and its 9,000 effective draws, with our Monte Carlo error: a cell fails when off by more than 0.02 to 0.076 in alpha, 0.0012 to 0.0049 in beta and 0.0082 to 0.041 in sigma2.
  Layout (R): alpha, beta and sigma2: 9,000 draws a run.
  R, r_reference/regression_bugs.R:21: Mixed each run's seed into `model &lt;- rjags::jags.model(`. What is drawn after it, simulated data too, differs by run.</system-out>
    </testcase>
    <testcase name="jags-variance-misses-table-2" classname="Independent references" time="0.960">
      <skipped type="known" message="The table differs from R in sigma2. It agrees in alpha and beta.">KNOWN jags-variance-misses-table-2 (published)
  The table differs from R in sigma2. It agrees in alpha and beta.
  Differs: 7 of the 7 cells of sigma2 miss R, by 47 to 171 Monte Carlo errors: its mean is printed as 0.697669, and R gives 1.5475.
  Diagnosis: R's sigma2 is the reciprocal of the table's, as a precision is of a variance: use 1 / sigma2 to match it, unless the table's row is mislabelled. [reciprocal]
  Declared as known: JAGS, too, shows that the row printed as σ² is the precision.
  Scope: Left out by `ignore`: tau.</skipped>
    </testcase>
    <testcase name="tutorial-figures" classname="The tutorial" time="0.126">
      <system-out>PASS tutorial-figures (values)
  Python equals Tutorial.
  Resolution: Element by element, to a tolerance of relative 1e-09, relative 1e-09 plus absolute 0.0005 and relative 1e-09 plus absolute 5e-05.
  Scope: On one set of inputs.</system-out>
    </testcase>
    <testcase name="tutorial-week-by-week" classname="The tutorial" time="0.127">
      <system-out>PASS tutorial-week-by-week (values)
  Python equals R.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On one set of inputs.</system-out>
    </testcase>
    <testcase name="beta-coverage-over-the-prior" classname="Properties" time="0.297">
      <system-out>PASS beta-coverage-over-the-prior (values)
  Python equals R and the truth on 30 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 30 inputs with alpha, beta and trials generated.</system-out>
    </testcase>
    <testcase name="beta-coverage-at-fixed-rates" classname="Properties" time="0.184">
      <system-out>PASS beta-coverage-at-fixed-rates (values)
  Python equals R.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On one set of inputs.</system-out>
    </testcase>
    <testcase name="beta-intervals-at-extreme-counts" classname="Quantiles in the far tails" time="1.164">
      <system-out>PASS beta-intervals-at-extreme-counts (values)
  Python equals the truth on 25 generated inputs. So does R.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On 25 inputs with alpha, beta, trials and successes generated.</system-out>
    </testcase>
    <testcase name="beta-quantile-against-scipy" classname="Quantiles in the far tails" time="0.763">
      <system-out>PASS beta-quantile-against-scipy (values)
  bayesparity equals the truth. SciPy misses the truth in result.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On one set of inputs.
  SciPy misses the truth: result is 4.69484234584485e-06 in Truth and 7.60043445724445e-06 in SciPy.</system-out>
    </testcase>
    <testcase name="beta-quantile-against-r" classname="Quantiles in the far tails" time="0.528">
      <system-out>PASS beta-quantile-against-r (values)
  Python equals the truth. R misses the truth in result.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On one set of inputs.
  R misses the truth: result is 0.999496397542475 in Truth and 1.11253692925357e-308 in R.
  Warning (R): in qbeta(): pbeta(*, log.p=TRUE) -&gt; bpser(a=1e+06, b=10, x=0.996546,...) underflow to -Inf</system-out>
    </testcase>
    <testcase name="beta-tail-against-r" classname="Quantiles in the far tails" time="0.388">
      <system-out>PASS beta-tail-against-r (values)
  Python equals the truth. R misses the truth in result.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On one set of inputs.
  R misses the truth: result is 5.41385693884872e-259 in Truth and 5.41300161656566e-259 in R.</system-out>
    </testcase>
    <testcase name="gamma-quantile-against-scipy" classname="Quantiles in the far tails" time="0.695">
      <system-out>PASS gamma-quantile-against-scipy (values)
  bayesparity equals the truth. SciPy misses the truth in result.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On one set of inputs.
  SciPy misses the truth: result is 99948015.3015925 in Truth and 99948762.6927796 in SciPy.</system-out>
    </testcase>
    <testcase name="gamma-quantiles" classname="Quantiles in the far tails" time="0.786">
      <system-out>PASS gamma-quantiles (values)
  Python equals the truth on 20 generated inputs. So does R.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On 20 inputs with p, shape and upper generated.</system-out>
    </testcase>
    <testcase name="t-quantiles" classname="Quantiles in the far tails" time="0.835">
      <system-out>PASS t-quantiles (values)
  Python equals the truth on 20 generated inputs. R misses the truth in result.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: On 20 inputs with p and df generated.
  R misses the truth: result is -5.59678408450016e+60 in Truth and -5.59678409521488e+60 in R.</system-out>
    </testcase>
    <testcase name="beta-binomial-values" classname="Properties" time="0.495">
      <system-out>PASS beta-binomial-values (values)
  Python equals R on 100 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09 and relative 1e-09 plus absolute 1e-255.
  Scope: On 100 inputs with alpha, beta, trials, successes and threshold generated.</system-out>
    </testcase>
    <testcase name="beta-binomial-sequential" classname="Properties" time="0.880">
      <system-out>PASS beta-binomial-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 60 examples. R gives the same result in pieces as in one batch, on 60 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 5 rows. R was compared only with itself, on up to 5 rows. Left out by `ignore`: log_marginal.
  Layout (Python): Fed back: alpha and beta. Split: successes and trials.
  Layout (R): Fed back: alpha and beta. Split: successes and trials.</system-out>
    </testcase>
    <testcase name="beta-binomial-draws" classname="Model library" time="0.542">
      <system-out>PASS beta-binomial-draws (distribution)
  Python has the same distribution as R for rate and predicted, over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: rate and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: rate and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="beta-binomial-calibration" classname="Model library" time="0.506">
      <system-out>PASS beta-binomial-calibration (calibration)
  Python's intervals cover as they should in 4,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.049 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `rate`. Data: `successes`.
  Layout (Python): Each fit returns 200 draws, of which about 184 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="beta-highest-density" classname="Model library" time="0.511">
      <system-out>PASS beta-highest-density (values)
  Python equals R on 10 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 10 inputs with alpha and beta generated.</system-out>
    </testcase>
    <testcase name="beta-a-beats-b" classname="Model library" time="0.378">
      <system-out>PASS beta-a-beats-b (values)
  Python equals R on 50 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09 plus absolute 1e-307.
  Scope: On 50 inputs with alpha_a, beta_a, alpha_b and beta_b generated.</system-out>
    </testcase>
    <testcase name="beta-negative-binomial-values" classname="Model library" time="0.252">
      <system-out>PASS beta-negative-binomial-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with alpha, beta, successes and failures generated.</system-out>
    </testcase>
    <testcase name="beta-negative-binomial-sequential" classname="Model library" time="0.467">
      <system-out>PASS beta-negative-binomial-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 5 rows. R was compared only with itself, on up to 5 rows.
  Layout (Python): Fed back: alpha and beta. Split: successes and failures.
  Layout (R): Fed back: alpha and beta. Split: successes and failures.</system-out>
    </testcase>
    <testcase name="beta-negative-binomial-draws" classname="Model library" time="0.316">
      <system-out>PASS beta-negative-binomial-draws (distribution)
  Python has the same distribution as R for rate and predicted, over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: rate and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: rate and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="beta-negative-binomial-calibration" classname="Model library" time="0.439">
      <system-out>PASS beta-negative-binomial-calibration (calibration)
  Python's intervals cover as they should in 3,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.049 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `rate`. Data: `failures`.
  Layout (Python): Each fit returns 200 draws, of which about 184 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="gamma-poisson-values" classname="Model library" time="0.755">
      <system-out>PASS gamma-poisson-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with shape, rate, counts and exposure generated. Gaps of up to 3.1e-16 (in log_marginal) were excused as rounding noise.</system-out>
    </testcase>
    <testcase name="gamma-poisson-sequential" classname="Model library" time="0.766">
      <system-out>PASS gamma-poisson-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows. Gaps of up to 1.1e-13 (in log_marginal) were excused as rounding noise.
  Layout (Python): Fed back: shape and rate. Split: counts and exposure.
  Layout (R): Fed back: shape and rate. Split: counts and exposure.</system-out>
    </testcase>
    <testcase name="gamma-poisson-draws" classname="Model library" time="0.261">
      <system-out>PASS gamma-poisson-draws (distribution)
  Python has the same distribution as R for rate and predicted, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: rate and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: rate and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="gamma-poisson-calibration" classname="Model library" time="0.419">
      <system-out>PASS gamma-poisson-calibration (calibration)
  Python's intervals cover as they should in 4,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.044 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `rate`. Data: `counts`.
  Layout (Python): Each fit returns 200 draws, of which about 181 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="gamma-exponential-values" classname="Model library" time="0.797">
      <system-out>PASS gamma-exponential-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with shape, rate and times generated. Gaps of up to 3.1e-16 (in log_marginal) were excused as rounding noise.
  Python, bayesparity/stats/quantiles.py:80: The result holds huge values, as when the array from `root = np.empty(tail.size)` is read where it was never set.
  Python, bayesparity/stats/tails.py:68: The result holds huge values, as when the array from `tail = np.empty_like(x)` is read where it was never set.</system-out>
    </testcase>
    <testcase name="gamma-exponential-sequential" classname="Model library" time="0.646">
      <system-out>PASS gamma-exponential-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 28 rows. R was compared only with itself, on up to 28 rows. Gaps of up to 2.1e-14 (in log_marginal) were excused as rounding noise.
  Layout (Python): Fed back: shape and rate. Split: times.
  Layout (R): Fed back: shape and rate. Split: times.</system-out>
    </testcase>
    <testcase name="gamma-exponential-draws" classname="Model library" time="0.253">
      <system-out>PASS gamma-exponential-draws (distribution)
  Python has the same distribution as R for rate and predicted, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: rate and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: rate and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="gamma-exponential-calibration" classname="Model library" time="0.446">
      <system-out>PASS gamma-exponential-calibration (calibration)
  Python's intervals cover as they should in 3,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.047 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `rate`. Data: `times`.
  Layout (Python): Each fit returns 200 draws, of which about 180 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="normal-sample-values" classname="Properties" time="0.566">
      <system-out>PASS normal-sample-values (values)
  Python equals R on 88 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 88 inputs with y generated. Nothing was compared on 12 of 100 inputs, where both raised: InputError: The posterior is improper: all 2 observations are equal, so s² is 0. (bayesparity/models/conjugate/inputs.py:19)</system-out>
    </testcase>
    <testcase name="normal-sample-sequential" classname="Properties" time="0.651">
      <system-out>PASS normal-sample-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 60 examples. R gives the same result in pieces as in one batch, on 60 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows.
  Layout (Python): Fed back: count, sample_mean and sum_squares. Split: y.
  Layout (R): Fed back: count, sample_mean and sum_squares. Split: y.</system-out>
    </testcase>
    <testcase name="normal-sample-draws" classname="Model library" time="0.248">
      <system-out>PASS normal-sample-draws (distribution)
  Python has the same distribution as R for mu and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: mu and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: mu and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="normal-sample-calibration" classname="Model library" time="0.583">
      <system-out>PASS normal-sample-calibration (calibration)
  Python's intervals cover as they should in 5,200 replicates at fixed parameters. Ranks are uniform for 2 parameters.
  Resolution: The ranks' distribution is within 0.044 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `mu` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 186 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="normal-sample-sequential-at-1e9" classname="Properties" time="0.190">
      <system-out>PASS normal-sample-sequential-at-1e9 (sequential)
  Python gives the same result in pieces as in one batch, on 30 examples.
  Resolution: Element by element, to a tolerance of relative 1e-12.
  Scope: Python was compared only with itself, on up to 30 rows. Left out by `ignore`: remainder.
  Layout (Python): Fed back: count, sample_mean, sum_squares and remainder. Split: noise.</system-out>
    </testcase>
    <testcase name="normal-known-variance-values" classname="Model library" time="0.313">
      <system-out>PASS normal-known-variance-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with mu_mean, mu_variance, known_variance and y generated.</system-out>
    </testcase>
    <testcase name="normal-known-variance-sequential" classname="Model library" time="0.457">
      <system-out>PASS normal-known-variance-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows.
  Layout (Python): Fed back: mu_mean and mu_variance. Split: y.
  Layout (R): Fed back: mu_mean and mu_variance. Split: y.</system-out>
    </testcase>
    <testcase name="normal-known-variance-draws" classname="Model library" time="0.240">
      <system-out>PASS normal-known-variance-draws (distribution)
  Python has the same distribution as R for mu and predicted, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: mu and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: mu and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="normal-known-variance-calibration" classname="Model library" time="0.455">
      <system-out>PASS normal-known-variance-calibration (calibration)
  Python's intervals cover as they should in 4,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.042 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `mu`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 183 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="normal-known-mean-values" classname="Model library" time="0.667">
      <system-out>PASS normal-known-mean-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with sigma2_shape, sigma2_scale, known_mean and y generated. Gaps of up to 3.1e-16 (in log_marginal) were excused as rounding noise.</system-out>
    </testcase>
    <testcase name="normal-known-mean-sequential" classname="Model library" time="0.632">
      <system-out>PASS normal-known-mean-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows. Gaps of up to 3.6e-16 (in log_marginal) were excused as rounding noise.
  Layout (Python): Fed back: sigma2_shape and sigma2_scale. Split: y.
  Layout (R): Fed back: sigma2_shape and sigma2_scale. Split: y.</system-out>
    </testcase>
    <testcase name="normal-known-mean-draws" classname="Model library" time="0.259">
      <system-out>PASS normal-known-mean-draws (distribution)
  Python has the same distribution as R for sigma2 and predicted, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: sigma2 and predicted. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: sigma2 and predicted: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="normal-known-mean-calibration" classname="Model library" time="0.572">
      <system-out>PASS normal-known-mean-calibration (calibration)
  Python's intervals cover as they should in 4,000 replicates simulated from the prior. Ranks are uniform for 1 parameter, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.045 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 190 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="normal-inverse-gamma-values" classname="Model library" time="0.416">
      <system-out>PASS normal-inverse-gamma-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with mu_mean, mu_count, sigma2_shape, sigma2_scale and y generated.</system-out>
    </testcase>
    <testcase name="normal-inverse-gamma-sequential" classname="Model library" time="0.435">
      <system-out>PASS normal-inverse-gamma-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows.
  Layout (Python): Fed back: mu_mean, mu_count, sigma2_shape and sigma2_scale. Split: y.
  Layout (R): Fed back: mu_mean, mu_count, sigma2_shape and sigma2_scale. Split: y.</system-out>
    </testcase>
    <testcase name="normal-inverse-gamma-draws" classname="Model library" time="0.287">
      <system-out>PASS normal-inverse-gamma-draws (distribution)
  Python has the same distribution as R for mu and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: mu and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: mu and sigma2: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="normal-inverse-gamma-calibration" classname="Model library" time="0.502">
      <system-out>PASS normal-inverse-gamma-calibration (calibration)
  Python's intervals cover as they should in 5,200 replicates simulated from the prior. Ranks are uniform for 2 parameters and 1 pair, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.047 of uniform at the median, and closer in the tails. A gap of 0.05 is about a bias of 0.13 sd, or intervals 8% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.05 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `mu` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 181 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="dirichlet-multinomial-values" classname="Model library" time="0.583">
      <system-out>PASS dirichlet-multinomial-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with alpha and counts generated. Gaps of up to 2.1e-12 (in log_marginal) were excused as rounding noise.</system-out>
    </testcase>
    <testcase name="dirichlet-multinomial-sequential" classname="Model library" time="0.513">
      <system-out>PASS dirichlet-multinomial-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows.
  Layout (Python): Fed back: alpha. Split: first and second.
  Layout (R): Fed back: alpha. Split: first and second.</system-out>
    </testcase>
    <testcase name="dirichlet-multinomial-draws" classname="Model library" time="0.380">
      <system-out>PASS dirichlet-multinomial-draws (distribution)
  Python has the same distribution as R for p[1], p[2] and p[3], over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: p. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: p: draws. R has 5,000 draws along axis 0; Python has 5,000 draws along axis 0.</system-out>
    </testcase>
    <testcase name="dirichlet-multinomial-calibration" classname="Model library" time="0.634">
      <system-out>PASS dirichlet-multinomial-calibration (calibration)
  Python's intervals cover as they should in 1,600 replicates simulated from the prior. Ranks are uniform for 3 parameters and 3 pairs, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.098 of uniform at the median, and closer in the tails. A gap of 0.1 is about a bias of 0.25 sd, or intervals 15% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.1 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `p`. Data: `counts`.
  Layout (Python): Each fit returns 200 draws, of which about 179 are effective. The truth is ranked among 199 of them.</system-out>
    </testcase>
    <testcase name="normal-inverse-wishart-values" classname="Model library" time="0.368">
      <system-out>PASS normal-inverse-wishart-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with mu_count, df, y1 and y2 generated.</system-out>
    </testcase>
    <testcase name="normal-inverse-wishart-sequential" classname="Model library" time="0.593">
      <system-out>PASS normal-inverse-wishart-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 16 rows. R was compared only with itself, on up to 16 rows.
  Layout (Python): Fed back: mu_mean, scale_matrix, mu_count and df. Split: y1 and y2.
  Layout (R): Fed back: mu_mean, scale_matrix, mu_count and df. Split: y1 and y2.</system-out>
    </testcase>
    <testcase name="normal-inverse-wishart-draws" classname="Model library" time="0.710">
      <system-out>PASS normal-inverse-wishart-draws (distribution)
  Python has the same distribution as R for mu_1, mu_2, variance_1, variance_2 and covariance, over 24 runs of R and 24 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: mu_1, mu_2, variance_1, variance_2 and covariance. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: mu_1, mu_2, variance_1, variance_2 and covariance: draws. R has 5,000 draws; Python has 5,000 draws.</system-out>
    </testcase>
    <testcase name="normal-inverse-wishart-calibration" classname="Model library" time="0.911">
      <system-out>PASS normal-inverse-wishart-calibration (calibration)
  Python's intervals cover as they should in 1,600 replicates simulated from the prior. Ranks are uniform for 5 parameters and 10 pairs, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.092 of uniform at the median, and closer in the tails. A gap of 0.1 is about a bias of 0.26 sd, or intervals 15% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.1 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `mu` and `covariance`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 155 are effective. The truth is ranked among 100 of them.</system-out>
    </testcase>
    <testcase name="conjugate-regression-update-values" classname="Model library" time="0.302">
      <system-out>PASS conjugate-regression-update-values (values)
  Python equals R on 40 generated inputs.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: On 40 inputs with sigma2_shape, sigma2_scale, x and y generated.
  Python, bayesparity/stats/quantiles.py:80: The result holds huge values, as when the array from `root = np.empty(tail.size)` is read where it was never set.
  Python, bayesparity/stats/tails.py:68: The result holds huge values, as when the array from `tail = np.empty_like(x)` is read where it was never set.
  Python, bayesparity/stats/triangular.py:42: The result holds huge values, as when the array from `block = np.empty((*sets, size, min(step, rows - first))).mT` is read where it was never set.</system-out>
    </testcase>
    <testcase name="conjugate-regression-update-sequential" classname="Model library" time="0.528">
      <system-out>PASS conjugate-regression-update-sequential (sequential)
  Python gives the same result in pieces as in one batch, on 20 examples. R gives the same result in pieces as in one batch, on 20 examples.
  Resolution: Element by element, to a tolerance of relative 1e-09.
  Scope: Python was compared only with itself, on up to 30 rows. R was compared only with itself, on up to 30 rows.
  Layout (Python): Fed back: coefficient_mean, relative_precision, sigma2_shape and sigma2_scale. Split: x and y.
  Layout (R): Fed back: coefficient_mean, relative_precision, sigma2_shape and sigma2_scale. Split: x and y.</system-out>
    </testcase>
    <testcase name="conjugate-regression-update-draws" classname="Model library" time="0.402">
      <system-out>PASS conjugate-regression-update-draws (distribution)
  Python has the same distribution as R for coefficients[1], coefficients[2] and sigma2, over 12 runs of R and 12 runs of Python.
  Resolution: 0.02 in probability for draws, which is a shift of 0.05 sd. A smaller difference may pass or fail.
  Scope: Pooled as draws, since no place was seen to matter after a chain's start: coefficients and sigma2. Lockstep was not tried. It needs code on both sides, and neither `kind` nor `tolerate`.
  Layout: coefficients and sigma2: draws. R has 5,000 draws along axis 0; Python has 5,000 draws along axis 0.</system-out>
    </testcase>
    <testcase name="conjugate-regression-update-calibration" classname="Model library" time="0.591">
      <system-out>PASS conjugate-regression-update-calibration (calibration)
  Python's intervals cover as they should in 1,200 replicates simulated from the prior. Ranks are uniform for 3 parameters and 3 pairs, and the data do not predict them.
  Resolution: The ranks' distribution is within 0.097 of uniform at the median, and closer in the tails. A gap of 0.1 is about a bias of 0.26 sd, or intervals 15% too narrow. Right code fails at most 1 time in 34,000, and a gap of 0.1 passes at most 1 time in 1,000. A smaller one can go either way.
  Layout (Python): Parameters: `coefficients` and `sigma2`. Data: `y`.
  Layout (Python): Each fit returns 200 draws, of which about 150 are effective. The truth is ranked among 100 of them.</system-out>
    </testcase>
  </testsuite>
</testsuites>
