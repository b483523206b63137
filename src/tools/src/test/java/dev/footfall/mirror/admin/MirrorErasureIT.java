package dev.footfall.mirror.admin;

import static dev.footfall.mirror.admin.MirroredShop.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.FootfallClient;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.store.Store;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.testing.TestRedis;
import dev.footfall.testing.TestRedisCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MirrorErasureIT {
  /** From {@code printf ann | md5sum}. */
  private static final String MD5_OF_ANN = "7e0d7f8a5d96c24ffcc840f31bce72b2";

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void theUserLeavesAClusterWhileEveryoneElseIsStillServed() throws Exception {
    try (TestRedisCluster cluster = TestRedis.options().startCluster();
        MirroredShop shop = new MirroredShop(folder, cluster.nodes(), Map.of())) {
      shop.start();
      assertThat(shop.keysWith("ann")).hasSize(2);
      assertThat(shop.keysWith(MD5_OF_ANN)).hasSize(1);
      List<MirroredView> before = records(shop);

      shop.pipeline.run("erase", "ann", "cid*", "--yes");

      assertThat(records(shop)).as("nothing is copied again").isEqualTo(before);
      assertThat(shop.read("user_profile", "ann", "visits")).isEqualTo(0L);
      for (String erased : List.of("ann", MD5_OF_ANN, "cid")) {
        assertThat(shop.keysWith(erased)).isEmpty();
      }
      shop.awaitServing();
      try (FootfallClient client = shop.connect()) {
        assertThat(client.profiles().get("bob").get("visits")).isEqualTo(1L);
        assertThat(client.profiles("items").get("hat").get("visits")).isEqualTo(1L);
        assertThat(client.mirrorReads().served()).isPositive();
      }
    }
  }

  @Test
  @Tag("long")
  void anErasedRowIsNeverServedWhateverBecomesOfRedis() throws Exception {
    try (TestRedis redis = TestRedis.start();
        MirroredShop shop = new MirroredShop(folder, List.of(redis), Map.of())) {
      shop.start();
      shop.importAges("ann,30\nbob,40\ncid*,50\n");
      shop.awaitServing();
      Path dump = redis.saveDump();

      anOldDumpIsNotServed(shop, redis, dump);
      aRedisThatIsDownFailsTheCommand(shop, redis, dump);
      noJobAndNoSettingsAreNeeded(shop);
      aMirrorCanBeForgotten(shop, redis);
    }
  }

  private static void anOldDumpIsNotServed(MirroredShop shop, TestRedis redis, Path dump)
      throws Exception {
    assertThat(shop.keysWith("ann")).hasSize(3);
    shop.pipeline.run("erase", "ann", "--yes");
    assertThat(shop.keysWith("ann")).isEmpty();

    redis.restartFrom(dump);

    assertThat(shop.read("user_profile", "ann", "age")).isNull();
    assertThat(shop.read("user_profile", "ann", "visits")).isEqualTo(0L);
    eventually(() -> assertThat(shop.keysWith("ann")).isEmpty());
    shop.visit("ann");
    eventually(() -> assertThat(shop.keysWith("ann")).hasSize(2));
  }

  private static void aRedisThatIsDownFailsTheCommand(MirroredShop shop, TestRedis redis, Path dump)
      throws Exception {
    redis.kill();

    CommandResult failed = shop.pipeline.attempt("erase", "bob", "--yes");

    assertThat(failed.status()).isOne();
    assertThat(failed.err()).contains("Redis may still hold", "--finish", redis.url());
    redis.restartFrom(dump);
    assertThat(shop.read("user_profile", "bob", "age")).isNull();
    shop.pipeline.run("erase", "bob", "--finish");
    assertThat(shop.keysWith("bob")).isEmpty();
    shop.awaitServing();
    shop.pipeline.run("erase", "bob", "--finish");
    assertThat(shop.keysWith("ann")).as("a user who has come back").hasSize(2);
  }

  private static void noJobAndNoSettingsAreNeeded(MirroredShop shop) {
    assertThat(shop.pipeline.attempt("mirror", "--drop=items").err()).contains("restart the job");
    shop.pipeline.run("stop");
    assertThat(shop.keysWith("cid")).hasSize(3);

    CommandResult erased = LocalCluster.run(shop.withoutMirror(), "erase", "cid*", "--yes");

    assertThat(erased.status()).as(erased.err()).isZero();
    assertThat(shop.keysWith("cid")).isEmpty();
    shop.pipeline.run("run", "--sql=" + shop.pipeline.sql, "--detach");
    shop.awaitServing();
    assertThat(shop.read("user_profile", "ann", "visits")).isEqualTo(1L);
  }

  private static void aMirrorCanBeForgotten(MirroredShop shop, TestRedis redis) {
    shop.pipeline.run("stop");
    assertThat(shop.keysWith("hat")).isNotEmpty();
    shop.pipeline.run("mirror", "--drop=items");
    shop.pipeline.run("mirror", "--drop=pairs");
    assertThat(shop.keysWith("hat")).isEmpty();

    redis.kill();
    assertThat(shop.pipeline.attempt("mirror", "--drop=hashed").status()).isOne();
    shop.pipeline.run("mirror", "--drop=hashed", "--gone");
    shop.pipeline.run("mirror", "--drop=user_profile", "--gone");
    shop.pipeline.run("erase", "bob", "--finish");
  }

  private static List<MirroredView> records(MirroredShop shop) {
    try (Store store = Store.open(shop.pipeline.settings)) {
      return store.catalog().mirrors().all();
    }
  }
}
