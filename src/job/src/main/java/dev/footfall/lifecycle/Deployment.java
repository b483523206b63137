package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Failures;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.cluster.Savepoint;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredJob;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.TableKey;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline on a Flink cluster. It submits and stops the pipeline's job, and finds the state
 * that the last job left. Jobs and their savepoints are recorded in the meta table, because a Flink
 * cluster forgets jobs that have ended.
 *
 * @param progress receives messages for the user
 */
public record Deployment(
    FlinkCluster flink,
    Store store,
    Settings settings,
    String pipeline,
    Consumer<String> progress) {
  /**
   * The options for stopping a job with a savepoint.
   *
   * @param folder where to write the savepoint, or null for the folder that the settings or the
   *     cluster name
   * @param drain whether Flink first ends the job's input. This does not advance the as-of time, so
   *     no event leaves a window early
   */
  public record Stopping(@Nullable String folder, boolean canonical, boolean drain) {
    static final Stopping DEFAULT = new Stopping(null, false, false);
  }

  /** Takes the lock that a command must hold while it starts, stops or replaces the job. */
  public PipelineLock lock() {
    return PipelineLock.acquire(store, pipeline, progress);
  }

  Publications publications() {
    return new Publications(flink, store, settings, progress);
  }

  /**
   * Returns once everything that the job has processed so far is in HBase. That takes two
   * checkpoints, because the first may have started before this call.
   */
  static void awaitWrites(ClusterJob job) {
    job.awaitCheckpoint();
    job.awaitCheckpoint();
  }

  public Optional<ClusterJob> running() {
    return flink.find(FootfallJob.name(pipeline));
  }

  void requireStopped() {
    running()
        .ifPresent(
            job -> {
              throw new FootfallException(
                  "Pipeline '%s' already runs as job %s at %s. Change it with `footfall upgrade`, end it with `footfall stop`, or SET another 'pipeline.name'."
                      .formatted(pipeline, job.id(), flink.url()));
            });
  }

  /**
   * Returns the latest savepoint or retained checkpoint of the pipeline's last streaming job. If
   * that job made none, returns the state from which it was started.
   */
  public Optional<String> latestState() {
    return store
        .catalog()
        .job(pipeline)
        .flatMap(
            job ->
                Optional.ofNullable(job.stoppedAt())
                    .or(
                        () ->
                            flink
                                .find(JobID.fromHexString(job.id()))
                                .map(ClusterJob::latestState)
                                .orElseGet(() -> onFileSystem(job)))
                    .or(() -> Optional.ofNullable(job.from())));
  }

  /**
   * Reads a savepoint's or checkpoint's metadata. If only the cluster can reach the files, assumes
   * that the state belongs to the definitions that the pipeline last ran.
   */
  Savepoint describe(String state) {
    try {
      return Savepoint.read(state);
    } catch (IOException unreadable) {
      Optional<StoredJob> job = store.catalog().job(pipeline);
      Optional<StoredPipeline> last = store.catalog().pipeline(pipeline);
      if (job.isEmpty()
          || last.isEmpty()
          || (unreadable instanceof FileNotFoundException
              && !latestState().equals(Optional.of(state)))) {
        throw new FootfallException(
            "Cannot read " + state + ": " + unreadable.getMessage(), unreadable);
      }
      progress.accept(
          "Cannot read " + state + " from here; taking it to be of the definitions that last ran.");
      return new Savepoint(state, last.get().manifest(), job.get().parallelism(), null);
    }
  }

  /**
   * Submits a job for definitions that are already installed.
   *
   * @param from the savepoint or checkpoint to restore, or null to start without state
   * @param parallelism null for the parallelism in the settings
   */
  public ClusterJob submit(
      Path jobJar,
      Definitions definitions,
      RunMode mode,
      @Nullable String from,
      @Nullable Integer parallelism)
      throws Exception {
    JobID id = JobID.generate();
    Configuration options = new Configuration();
    options.set(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, id.toHexString());
    if (from != null) {
      options.set(StateRecoveryOptions.SAVEPOINT_PATH, Savepoint.metadataOf(from));
    }
    if (parallelism != null) {
      options.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    StreamExecutionEnvironment environment = flink.environment(jobJar, options);
    FootfallJob.build(environment, definitions, settings, mode);
    // Record the job before submitting it, so that an interrupted command cannot leave a running
    // job that is not on record.
    Optional<StoredJob> previous = store.catalog().job(pipeline);
    if (mode.bounded()) {
      store.catalog().forgetJob(pipeline);
    } else {
      store.catalog().recordJob(pipeline, JobConfiguration.storedJob(id, environment));
    }
    try {
      return flink.submit(environment, FootfallJob.name(pipeline));
    } catch (Exception refused) {
      if (running().isEmpty()) {
        previous.ifPresent(job -> store.catalog().recordJob(pipeline, job));
      }
      throw new FootfallException(
          "Flink did not take the job: " + Failures.cause(refused), refused);
    }
  }

  /**
   * Stops the job with a savepoint, and returns the savepoint's path. If the savepoint fails, the
   * job keeps running.
   */
  public String stop(ClusterJob job, Stopping how) {
    String folder = how.folder() == null ? savepointFolder() : Savepoint.locate(how.folder());
    StoredJob record =
        store
            .catalog()
            .job(pipeline)
            .filter(it -> it.id().equals(job.id().toHexString()))
            .orElseGet(
                () ->
                    new StoredJob(
                        job.id().toHexString(), job.parallelism(), null, null, null, null))
            .stoppingIn(folder);
    store.catalog().recordJob(pipeline, record);
    String savepoint = job.stop(folder, how.canonical(), how.drain());
    store.catalog().recordJob(pipeline, record.stoppedWith(savepoint));
    try {
      Savepoint saved = Savepoint.read(savepoint);
      Objects.requireNonNull(saved.state())
          .offsets()
          .forEach(
              (table, offsets) ->
                  store
                      .catalog()
                      .histories()
                      .change(
                          new TableKey(pipeline, table),
                          history -> history.reaching(offsets, Segment.End.EXACT)));
      saved.writeManifest(record.id());
    } catch (IOException unreachable) {
      progress.accept(
          "The savepoint is sound, but has no manifest, since it cannot be reached from here: "
              + unreachable.getMessage());
    }
    return savepoint;
  }

  private @Nullable String savepointFolder() {
    Configuration options = JobConfiguration.flinkOptions(settings);
    return options
        .getOptional(CheckpointingOptions.SAVEPOINT_DIRECTORY)
        .or(
            () ->
                options
                    .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                    .map(folder -> folder + "/savepoints"))
        .orElse(null);
  }

  /**
   * Searches the file system for the newest state of a job that the cluster has forgotten. Flink
   * names each savepoint after the first six digits of its job's id.
   */
  private Optional<String> onFileSystem(StoredJob job) {
    if (job.checkpoints() == null) {
      throw new FootfallException(
          "The cluster has forgotten job %s of the pipeline '%s', and where it kept checkpoints is not on record. Use `footfall run` with --from or --fresh."
              .formatted(job.id(), pipeline));
    }
    return Stream.concat(
            newest(job.checkpoints(), "chk-"),
            newest(job.savepoints(), "savepoint-" + job.id().substring(0, 6)))
        .max(Comparator.comparingLong(FileStatus::getModificationTime))
        .map(metadata -> metadata.getPath().getParent().toString());
  }

  private static Stream<FileStatus> newest(@Nullable String folder, String prefix) {
    try {
      return folder == null ? Stream.empty() : Savepoint.newest(folder, prefix).stream();
    } catch (IOException e) {
      throw new FootfallException(
          "Cannot look for the last job's state in %s (%s). Name it with `footfall run --from`."
              .formatted(folder, e.getMessage()),
          e);
    }
  }
}
