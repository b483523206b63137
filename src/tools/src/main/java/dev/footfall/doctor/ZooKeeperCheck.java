package dev.footfall.doctor;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.hbase.HadoopSettings;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Checks that HBase's ZooKeeper answers, and that an HBase master is registered in it. */
final class ZooKeeperCheck {
  private static final int TIMEOUT_MILLIS = 5_000;

  private ZooKeeperCheck() {}

  static void run(Settings settings, Report report)
      throws IOException, InterruptedException, KeeperException {
    HadoopSettings given = HadoopSettings.of(settings);
    String port = given.effective("hbase.zookeeper.property.clientPort");
    String quorum =
        Stream.of(require(given.properties(), "hbase.zookeeper.quorum").split("\\s*,\\s*"))
            .map(host -> host.contains(":") ? host : host + ":" + port)
            .collect(Collectors.joining(","));
    String parent = given.effective("zookeeper.znode.parent");
    CountDownLatch answered = new CountDownLatch(1);
    try (ZooKeeper zooKeeper =
        new ZooKeeper(quorum, TIMEOUT_MILLIS, event -> answered.countDown())) {
      if (!answered.await(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
        throw new FootfallException(
            "ZooKeeper at "
                + quorum
                + " does not answer. Check that it runs, and hbase.zookeeper.quorum.");
      } else if (zooKeeper.exists(parent, false) == null) {
        throw new FootfallException(
            "ZooKeeper at %s has no %s. Start HBase, or set zookeeper.znode.parent."
                .formatted(quorum, parent));
      } else if (zooKeeper.exists(parent + "/master", false) == null) {
        throw new FootfallException(
            "ZooKeeper at " + quorum + " knows of no HBase master. Start one.");
      }
      report.ok("ZooKeeper at " + quorum + " knows of an HBase master");
    }
  }

  static String require(Map<String, String> settings, String key) {
    String value = settings.get(key);
    if (value == null) {
      throw new FootfallException(
          "It has no address. Set "
              + key
              + ", or start the local stack with `footfall local start`.");
    }
    return value;
  }
}
