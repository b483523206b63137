package dev.footfall.store.hbase;

import dev.footfall.config.Setting;
import dev.footfall.config.Settings;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;

/**
 * What configures the HBase and HDFS clients. Equal instances can share a connection.
 *
 * @param siteFiles whether the site files in {@code HADOOP_CONF_DIR} and {@code HBASE_CONF_DIR} are
 *     read
 * @param properties values that override those files. They may be secrets.
 */
public record HadoopSettings(boolean siteFiles, Map<String, String> properties) {
  public static final Setting<Boolean> SITE_FILES = Setting.flag("footfall.site-files", true);

  private static final List<String> PREFIXES =
      List.of("hbase.", "zookeeper.", "hadoop.", "dfs.", "fs.");

  /**
   * HBase's default timeouts are many minutes long, so these shorten them. Footfall's writers do
   * their own retries, for much longer.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "hbase.rpc.timeout", "15000",
          "hbase.client.operation.timeout", "20000",
          "zookeeper.recovery.retry", "4");

  public static HadoopSettings of(Settings settings) {
    Map<String, String> properties = new HashMap<>(DEFAULTS);
    PREFIXES.forEach(prefix -> properties.putAll(settings.resolved(prefix)));
    return new HadoopSettings(settings.get(SITE_FILES), properties);
  }

  public Configuration configuration() {
    Configuration configuration = HBaseConfiguration.create();
    if (siteFiles) {
      addFiles(configuration, "HADOOP_CONF_DIR", "core-site.xml", "hdfs-site.xml");
      addFiles(configuration, "HBASE_CONF_DIR", "core-site.xml", "hdfs-site.xml", "hbase-site.xml");
    }
    properties.forEach(configuration::set);
    return configuration;
  }

  /**
   * Logs the process in for HDFS, and returns what the site files and the settings say about file
   * systems.
   */
  public Map<String, String> prepareFileSystems() {
    Configuration configuration = configuration();
    Login.offerToProcess(configuration);
    Map<String, String> given =
        new HashMap<>(configuration.getValByRegex("^(hadoop|dfs|fs|ipc)\\."));
    given
        .keySet()
        .removeIf(
            key ->
                Stream.of(ArrayUtils.nullToEmpty(configuration.getPropertySources(key)))
                    .allMatch(source -> source.endsWith("-default.xml")));
    return given;
  }

  /** Returns the value that the client will use for a key that has a default. */
  public String effective(String key) {
    return configuration().get(key);
  }

  private static void addFiles(Configuration configuration, String variable, String... names) {
    String folder = System.getenv().getOrDefault(variable, "");
    for (String name : names) {
      File file = new File(folder, name);
      if (!folder.isEmpty() && file.isFile()) {
        configuration.addResource(new Path(file.toURI()));
      }
    }
  }

  @Override
  public String toString() {
    return "HadoopSettings" + properties.keySet();
  }
}
