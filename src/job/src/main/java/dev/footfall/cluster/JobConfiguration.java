package dev.footfall.cluster;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.store.meta.StoredJob;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Sets the Flink options of Footfall's jobs. Some are defaults that users may override, and others
 * are forced because the job relies on them.
 */
public final class JobConfiguration {
  private static final Map<String, String> DEFAULTS =
      Map.of("state.backend.type", "rocksdb", "execution.buffer-timeout.interval", "10 ms");

  /**
   * Keeps RocksDB's write buffers small. A checkpoint stops a task while they are flushed. Each
   * also reserves an eighth of its size at once, and at Flink's 64 MB twenty views would reserve
   * more than a slot has. The small first level suits the small files that result. The threads are
   * shared by all views and slots of a TaskManager.
   */
  private static final Map<String, String> ROCKSDB_DEFAULTS =
      Map.of(
          "state.backend.rocksdb.use-bloom-filter", "true",
          "state.backend.rocksdb.writebuffer.size", "8m",
          "state.backend.rocksdb.compression.per.level", "LZ4_COMPRESSION",
          "state.backend.rocksdb.compaction.level.use-dynamic-size", "true",
          "state.backend.rocksdb.compaction.level.max-size-level-base", "32m",
          "state.backend.rocksdb.compaction.level.target-file-size-base", "16m",
          "state.backend.rocksdb.thread.num", "8");

  private static final Map<String, String> RECOVERY_DEFAULTS =
      Map.of(
          "execution.checkpointing.interval", "10 s",
          "execution.checkpointing.min-pause", "2 s",
          "execution.checkpointing.incremental", "true",
          "execution.checkpointing.tolerable-failed-checkpoints", "3",
          "restart-strategy.type", "exponential-delay",
          "restart-strategy.exponential-delay.max-backoff", "30 s");

  private static final Map<String, String> REQUIRED =
      Map.of(
          "pipeline.max-parallelism",
          Integer.toString(FeatureGraph.MAX_PARALLELISM),
          "pipeline.generic-types",
          "false",
          "pipeline.object-reuse",
          "true",
          "pipeline.operator-chaining.enabled",
          "true",
          "execution.runtime-mode",
          "STREAMING",
          // A view that was removed leaves unclaimed state in the savepoint. The job itself checks
          // the savepoint for every other mismatch.
          "execution.state-recovery.ignore-unclaimed-state",
          "true",
          "execution.checkpointing.mode",
          "EXACTLY_ONCE",
          "execution.checkpointing.unaligned.enabled",
          "false");

  private JobConfiguration() {}

  /**
   * Returns the settings that are meant for Flink. The others are left out because they may hold
   * secrets, which Flink's web UI would show.
   */
  public static Configuration flinkOptions(Settings settings) {
    Map<String, String> options = settings.asMap();
    options
        .keySet()
        .removeIf(
            key ->
                Stream.of("footfall.", "kafka.", "hbase.", "zookeeper.", "hadoop.", "dfs.")
                    .anyMatch(key::startsWith));
    return Configuration.fromMap(options);
  }

  /**
   * Applies Footfall's default for each option that the environment does not set, and then forces
   * the options that the job relies on.
   */
  public static void apply(StreamExecutionEnvironment environment, RunMode mode) {
    Map<String, String> options = new HashMap<>(DEFAULTS);
    options.putAll(ROCKSDB_DEFAULTS);
    if (mode.live()) {
      options.putAll(RECOVERY_DEFAULTS);
    }
    if (mode.bounded()) {
      options.put("execution.checkpointing.checkpoints-after-tasks-finish.enabled", "false");
      options.put("restart-strategy.exponential-delay.attempts-before-reset-backoff", "3");
    } else {
      options.put(
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    }
    options.keySet().removeIf(key -> isSet(environment, key));
    options.putAll(REQUIRED);
    environment.configure(Configuration.fromMap(options));
  }

  /**
   * Looks only under the option's current name. A cluster's old {@code state.backend: filesystem}
   * would otherwise move the state to the heap, where a native savepoint cannot be restored.
   */
  private static boolean isSet(StreamExecutionEnvironment environment, String key) {
    return environment
        .getConfiguration()
        .getOptional(ConfigOptions.key(key).stringType().noDefaultValue())
        .isPresent();
  }

  /** Configures the environment for a batch job, and returns it. */
  public static StreamExecutionEnvironment batch(StreamExecutionEnvironment environment) {
    environment.configure(
        Configuration.fromMap(
            Map.of(
                "execution.runtime-mode", "BATCH",
                "execution.batch.adaptive.auto-parallelism.enabled", "false",
                "pipeline.generic-types", "false",
                "pipeline.object-reuse", "true")));
    return environment;
  }

  /**
   * Selects and tunes RocksDB, wherever nothing else has been chosen. This is for a job that
   * contains Footfall's operators but is configured by someone else, such as a SQL client query.
   */
  public static void keepStateOnDisk(StreamExecutionEnvironment environment) {
    Map<String, String> options = new HashMap<>(ROCKSDB_DEFAULTS);
    options.keySet().removeIf(key -> isSet(environment, key));
    if (environment.getConfiguration().getOptional(StateBackendOptions.STATE_BACKEND).isEmpty()) {
      options.put(StateBackendOptions.STATE_BACKEND.key(), "rocksdb");
    }
    environment.configure(Configuration.fromMap(options));
  }

  /** Describes a submitted job for the meta table, so that its state can be found later. */
  public static StoredJob storedJob(JobID id, StreamExecutionEnvironment environment) {
    ReadableConfig options = environment.getConfiguration();
    String checkpoints =
        options
            .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
            .map(folder -> folder + "/" + id)
            .orElse(null);
    return new StoredJob(
        id.toHexString(),
        environment.getParallelism(),
        options
            .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
            .map(from -> from.replaceFirst("/_metadata$", ""))
            .orElse(null),
        checkpoints,
        options.get(CheckpointingOptions.SAVEPOINT_DIRECTORY),
        null);
  }
}
