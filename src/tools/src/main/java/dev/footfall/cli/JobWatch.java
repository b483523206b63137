package dev.footfall.cli;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.pipeline.runtime.RunReport;
import java.io.PrintWriter;

/** Shows a cluster job's progress and restarts until it ends. */
final class JobWatch {
  private static final int POLLS_PER_LINE = 15;

  private final ClusterJob job;
  private final PrintWriter err;
  private long read;
  private String failure = "";

  JobWatch(ClusterJob job, PrintWriter err) {
    this.job = job;
    this.err = err;
  }

  /** Waits for the job to end, and returns its counts. Throws if the job fails or is cancelled. */
  RunReport untilEnd() throws Exception {
    for (int poll = 1; !job.status().isGloballyTerminalState(); poll++) {
      if (poll % POLLS_PER_LINE == 0) {
        showChanges();
      }
      job.pause();
    }
    return job.result();
  }

  private void showChanges() {
    RunReport progress = job.progress();
    if (progress.read() > read) {
      read = progress.read();
      err.println(ReportFile.counts(progress));
    }
    String latest = job.lastFailure().orElse("");
    if (!latest.equals(failure)) {
      failure = latest;
      err.println("The job restarts after a failure: " + latest);
    }
  }
}
