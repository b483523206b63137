package dev.footfall.cluster;

import dev.footfall.config.Settings;
import dev.footfall.store.hbase.HadoopSettings;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;

/** Lets a command reach the file systems that hold savepoints and checkpoints. */
public final class FileSystems {
  private FileSystems() {}

  /**
   * Loads the file systems of {@code $FLINK_PLUGINS_DIR}, as Flink's own commands do, and gives
   * HDFS the settings and the login that HBase has. Flink calls HDFS as the process's user.
   */
  public static void initialize(Settings settings) {
    Configuration options = JobConfiguration.flinkOptions(settings);
    HadoopSettings.of(settings)
        .prepareFileSystems()
        .forEach((key, value) -> options.setString("flink.hadoop." + key, value));
    // Flink's plugins read these, and the job's own copy of them keeps its references to secrets.
    Stream.of("s3.", "fs.")
        .map(settings::resolved)
        .forEach(found -> found.forEach(options::setString));
    FileSystem.initialize(options, PluginUtils.createPluginManagerFromRootFolder(options));
  }
}
