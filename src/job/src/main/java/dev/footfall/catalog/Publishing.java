package dev.footfall.catalog;

import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.lifecycle.Publications;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds what the publishing procedures share: connecting to the SQL session's Flink cluster, and
 * the format of their result rows.
 */
final class Publishing {
  static final String ROW =
      "ROW<view_name STRING, table_name STRING, owner STRING, state STRING, pipeline STRING, job STRING>";

  private static final Logger LOG = LoggerFactory.getLogger(Publishing.class);

  /**
   * Matches the session options that a published job inherits. They say how to reach the cluster,
   * and how a job runs on it.
   */
  private static final String INHERITED =
      "(rest|security|state|restart-strategy|parallelism|slot|execution\\.checkpointing)\\..*";

  /** What a procedure does once it is connected to the cluster. */
  interface Work<T> {
    T with(Publications publications, Path jobJar) throws Exception;
  }

  private Publishing() {}

  static <T> T run(Host host, ProcedureContext context, Work<T> work) {
    Map<String, String> session =
        new HashMap<>(context.getExecutionEnvironment().getConfiguration().toMap());
    session.keySet().removeIf(key -> !key.matches(INHERITED));
    Settings settings = host.settings().with(session);
    return Host.withPlainErrors(
        () -> {
          try (TemporaryClassLoaderContext unused =
                  TemporaryClassLoaderContext.of(host.userCode());
              FlinkCluster flink = new FlinkCluster(settings)) {
            Path jobJar =
                Path.of(
                    Publishing.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            return work.with(new Publications(flink, host.store(), settings, LOG::info), jobJar);
          }
        });
  }

  static Row row(Publications.Publication it) {
    return Row.of(
        it.guest().view(), it.table(), it.guest().owner(), it.state(), it.pipeline(), it.job());
  }
}
