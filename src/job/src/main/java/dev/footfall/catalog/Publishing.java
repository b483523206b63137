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

/** Runs a procedure's work on the session's Flink cluster. */
final class Publishing {
  static final String ROW =
      "ROW<view_name STRING, table_name STRING, owner STRING, state STRING, pipeline STRING, job STRING>";

  private static final Logger LOG = LoggerFactory.getLogger(Publishing.class);

  /** Of the session's options, these say how the cluster is reached and how a job runs on it. */
  private static final String INHERITED =
      "(rest|security|state|restart-strategy|parallelism|slot|execution\\.checkpointing)\\..*";

  /** What is done. */
  interface Work<T> {
    T with(Publications publications, Path jobJar) throws Exception;
  }

  private Publishing() {}

  static <T> T run(Host host, ProcedureContext context, Work<T> work) {
    Map<String, String> session =
        new HashMap<>(context.getExecutionEnvironment().getConfiguration().toMap());
    session.keySet().removeIf(key -> !key.matches(INHERITED));
    Settings settings = host.settings().with(session);
    return Host.plainly(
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
