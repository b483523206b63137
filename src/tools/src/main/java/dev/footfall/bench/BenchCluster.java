package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.RunMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.SerializedThrowable;

/** The in-process Flink cluster on which every variant runs, so that all have the same options. */
final class BenchCluster implements AutoCloseable {
  static final String ROCKSDB = "rocksdb";
  static final String HEAP = "hashmap";
  static final int PARALLELISM = 2;

  private final Settings settings;
  private final Path checkpoints;
  private final MiniCluster cluster;
  private long lastEnd;

  BenchCluster(Settings settings) throws Exception {
    this.settings = settings;
    checkpoints = Files.createTempDirectory("footfall-bench");
    Configuration options = EmbeddedFlink.options(settings);
    options.setString("taskmanager.memory.managed.size", "1g");
    options.setString("web.checkpoints.history", "100");
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(options)
                .setNumSlotsPerTaskManager(PARALLELISM)
                .build());
    cluster.start();
  }

  StreamExecutionEnvironment environment(String backend, RunMode mode) {
    Configuration options = Configuration.fromMap(settings.under("state.backend."));
    options.set(CoreOptions.DEFAULT_PARALLELISM, PARALLELISM);
    options.set(StateBackendOptions.STATE_BACKEND, backend);
    options.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints.toUri().toString());
    options.setString("restart-strategy.type", "none");
    // The baselines' clocks advance as often as Footfall's.
    options.set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(100));
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(options);
    JobConfiguration.apply(environment, mode);
    return environment;
  }

  JobID start(StreamExecutionEnvironment environment) throws InterruptedException {
    // The previous job's slots are freed a moment after it ends, and a job that finds no free slots
    // fails.
    while (cluster.requestClusterOverview().join().getNumSlotsAvailable() < PARALLELISM) {
      Thread.sleep(10);
    }
    return cluster.submitJob(environment.getStreamGraph().getJobGraph()).join().getJobID();
  }

  /** Runs a bounded job, and returns the seconds that it took. */
  double run(StreamExecutionEnvironment environment) throws Exception {
    JobID job = start(environment);
    long millis =
        cluster
            .requestJobResult(job)
            .join()
            .toJobExecutionResult(getClass().getClassLoader())
            .getNetRuntime();
    lastEnd = System.nanoTime();
    return millis / 1000.0;
  }

  /** The {@link System#nanoTime} at which the last {@link #run} ended. */
  long lastEnd() {
    return lastEnd;
  }

  /** The job's checkpoints, newest first. */
  List<AbstractCheckpointStats> checkpoints(JobID job) {
    var stats = cluster.getArchivedExecutionGraph(job).join().getCheckpointStatsSnapshot();
    return stats == null ? List.of() : stats.getHistory().getCheckpoints();
  }

  /** Takes a checkpoint, and returns the size of all the files that it refers to. */
  long checkpointBytes(JobID job) throws InterruptedException {
    long id = cluster.triggerCheckpoint(job, CheckpointType.CONFIGURED).join();
    // The statistics learn of a completed checkpoint a moment after its caller does.
    while (true) {
      for (AbstractCheckpointStats each : checkpoints(job)) {
        if (each.getCheckpointId() >= id && each.getStatus().isCompleted()) {
          return each.getStateSize();
        }
      }
      requireRunning(job);
      Thread.sleep(10);
    }
  }

  /** Takes a canonical savepoint, whose size does not depend on RocksDB's compactions. */
  long savepointBytes(JobID job) throws IOException {
    Path folder = Files.createTempDirectory(checkpoints, "savepoint");
    cluster
        .triggerSavepoint(job, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .join();
    return FileUtils.getDirectoryFilesSize(folder);
  }

  void requireRunning(JobID job) {
    if (cluster.getJobStatus(job).join().isGloballyTerminalState()) {
      throw new FootfallException(
          "A job of the benchmark has ended: "
              + cluster
                  .requestJobResult(job)
                  .join()
                  .getSerializedThrowable()
                  .map(SerializedThrowable::getFullStringifiedStackTrace)
                  .orElse("it was cancelled"));
    }
  }

  void cancel(JobID job) {
    if (!cluster.getJobStatus(job).join().isGloballyTerminalState()) {
      cluster.cancelJob(job).join();
    }
    cluster.requestJobResult(job).join();
  }

  @Override
  public void close() throws Exception {
    cluster.close();
    FileUtils.deleteDirectory(checkpoints.toFile());
  }
}
