package dev.footfall.pipeline.runtime;

import dev.footfall.scoring.Sessions;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.hadoop.hbase.ipc.AbstractRpcClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers hooks that run when Flink releases a job's class loader. They stop the library threads
 * and native sessions that would otherwise keep a finished job's classes loaded on a session
 * cluster.
 */
public final class JobClasses {
  private static final Logger LOG = LoggerFactory.getLogger(JobClasses.class);

  private JobClasses() {}

  public static void releaseWith(UserCodeClassLoader job) {
    releaseWith(job.asClassLoader(), job::registerReleaseHookIfAbsent);
  }

  public static void releaseWith(RuntimeContext task) {
    releaseWith(
        task.getUserCodeClassLoader(), task::registerUserCodeClassLoaderReleaseHookIfAbsent);
  }

  /** Leaves alone the classes that the cluster itself has loaded, because other jobs share them. */
  private static void releaseWith(ClassLoader job, BiConsumer<String, Runnable> onRelease) {
    if (isOf(job, AbstractRpcClient.class)) {
      onRelease.accept("footfall-hbase-timers", ClientTimers::stopAll);
    }
    if (isOf(job, Sessions.class)) {
      onRelease.accept(
          "footfall-models",
          () -> {
            if (!Sessions.release()) {
              LOG.warn(
                  "ONNX Runtime keeps this job's classes loaded. Start Flink with --add-opens=java.base/java.lang=ALL-UNNAMED");
            }
          });
    }
  }

  private static boolean isOf(ClassLoader job, Class<?> type) {
    return type.getClassLoader() instanceof FlinkUserCodeClassLoader loader
        && loader.getParent().equals(job.getParent());
  }
}
