<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="trialbox 0123abcd" tests="19" failures="4" errors="1" time="13.860">
  <testsuite name="old" tests="8" failures="1" errors="0" time="8.400" skipped="0">
    <testcase classname="old" name="late-invoices" time="0.420"></testcase>
    <testcase classname="old" name="late-invoices (attempt 2)" time="0.420"></testcase>
    <testcase classname="old" name="整理发票" time="0.840"></testcase>
    <testcase classname="old" name="整理发票 (attempt 2)" time="0.840"></testcase>
    <testcase classname="old" name="fix-the-build" time="1.260"></testcase>
    <testcase classname="old" name="fix-the-build (attempt 2)" time="1.260">
      <failure type="step_limit" message="step_limit: 步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了">score 0.00 after 4 steps; see `trialbox show ddb259752eb2`</failure>
    </testcase>
    <testcase classname="old" name="merge-logs" time="1.680"></testcase>
    <testcase classname="old" name="merge-logs (attempt 2)" time="1.680"></testcase>
  </testsuite>
  <testsuite name="new" tests="8" failures="2" errors="1" time="5.460" skipped="2">
    <testcase classname="new" name="late-invoices" time="0.420"></testcase>
    <testcase classname="new" name="late-invoices (attempt 2)" time="0.420"></testcase>
    <testcase classname="new" name="整理发票" time="0.840">
      <failure type="finished" message="answer: wanted &#34;4&#34;, found &#34;5&#34;">score 0.50 after 3 steps; see `trialbox show b583b9f42756`</failure>
    </testcase>
    <testcase classname="new" name="整理发票 (attempt 2)" time="0.840">
      <error type="provider" message="503 overloaded">a provider fault, with no score; see `trialbox show fea1255d422d`</error>
    </testcase>
    <testcase classname="new" name="fix-the-build" time="0.000">
      <skipped message="not run, as the run is incomplete"></skipped>
    </testcase>
    <testcase classname="new" name="fix-the-build (attempt 2)" time="1.260">
      <failure type="step_limit" message="step_limit: 步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了步数用完了">score 0.00 after 4 steps; see `trialbox show c580d7316f46`</failure>
    </testcase>
    <testcase classname="new" name="merge-logs" time="1.680"></testcase>
    <testcase classname="new" name="merge-logs (attempt 2)" time="0.000">
      <skipped message="not run, as the run is incomplete"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="gates" tests="3" failures="1" errors="0" time="0.000" skipped="1">
    <testcase classname="gates" name="min-pass-rate: old" time="0.000">
      <system-out>The pass rate is 88%.</system-out>
    </testcase>
    <testcase classname="gates" name="must-pass: new" time="0.000">
      <failure type="failed" message="It failed 整理发票."></failure>
    </testcase>
    <testcase classname="gates" name="no-regression: new" time="0.000">
      <skipped message="It fell 2.5 points.">Use --attempts 3.</skipped>
    </testcase>
  </testsuite>
</testsuites>
