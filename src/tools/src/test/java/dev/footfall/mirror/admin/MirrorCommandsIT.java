package dev.footfall.mirror.admin;

import static dev.footfall.mirror.admin.MirroredShop.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.admin.ImportMark;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.Profiles;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.store.Store;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class MirrorCommandsIT {
  private TestRedis redis;
  private MirroredShop shop;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    redis = TestRedis.options().password("sesame").tls().start();
    Map<String, String> login =
        Map.of(
            "footfall.mirror.password", "sesame", "footfall.mirror.ca-file", "" + redis.caFile());
    shop = new MirroredShop(folder, List.of(redis), login);
    shop.start();
  }

  @AfterEach
  void stop() throws Exception {
    shop.close();
    redis.close();
  }

  @Test
  void aReaderSeesEachImportAsSoonAsItEnds() throws Exception {
    shop.importAges("ann,30\ndan,60\n");
    try (FootfallClient client = shop.connect()) {
      Profiles ages = client.profiles().select("age");
      awaitAgeFromRedis(client, 30);
      shop.importAges("ann,31\n");
      assertThat(ages.get("ann").get("age")).isEqualTo(31L);
      awaitAgeFromRedis(client, 31);
      shop.importAges("ann,32\n", "--bulk");
      assertThat(ages.get("ann").get("age")).isEqualTo(32L);
      awaitAgeFromRedis(client, 32);

      try (Store store = Store.open(shop.pipeline.settings)) {
        ImportMark.set(store, "user_profile").abandon();
      }
      shop.pipeline.overwrite("user_profile", "ann", "base:age", Bytes.toBytes(33L));
      assertThat(ages.get("ann").get("age")).as("after a killed import").isEqualTo(33L);
      assertThat(shop.pipeline.run("status").out())
          .contains("user_profile: serving", "(imported columns): falling back. An import");
      shop.importAges("ann,34\n");
      awaitAgeFromRedis(client, 34);
    }
    assertThat(shop.pipeline.run("verify").err())
        .contains("Compared 2 rows of user_profile (imported columns) with the mirror, and none");
    assertThat(shop.keysWith("dan")).hasSize(1);
    shop.pipeline.run("import", "--drop=base:age");
    eventually(() -> assertThat(shop.keysWith("dan")).isEmpty());
  }

  @Test
  void verifyFindsWhatOnlyRedisHasOrLacksAndIgnoresLiveTraffic() {
    byte[] ann = profileKey("ann");
    byte[] row = redis.call(it -> it.get(ann));
    redis.call(
        it -> it.set(new String(ann, ISO_8859_1).replace("ann", "eve").getBytes(ISO_8859_1), row));
    redis.call(it -> it.setrange(ann, row.length - 1, new byte[] {7}));
    redis.call(it -> it.del(profileKey("bob")));
    AtomicBoolean busy = new AtomicBoolean(true);
    CompletableFuture<Void> traffic =
        CompletableFuture.runAsync(
            () -> {
              while (busy.get()) {
                shop.visit("cid*", "fay", "gus");
              }
            });
    try {
      CommandResult found = shop.pipeline.attempt("verify", "--json");
      assertThat(found.status()).isOne();
      assertThat(found.lines().stream().map(TestPipeline::json))
          .allMatch(it -> it.path("mirror").asBoolean())
          .map(it -> it.at("/key/0").asText() + " " + it.path("kind").asText())
          .containsExactlyInAnyOrder("ann mismatched", "bob missing", "eve extra");

      assertThat(shop.pipeline.run("verify", "--repair").out())
          .contains("user_profile stat:visits in the mirror", "ann: is 7, should be 1");
      assertThat(shop.read("user_profile", "ann", "visits")).isEqualTo(1L);
    } finally {
      busy.set(false);
      traffic.join();
    }
    shop.awaitServing();
    assertThat(shop.pipeline.run("verify", "--all").err())
        .contains("Compared 5 rows of user_profile with the mirror, and none differs");
    assertThat(shop.keysWith("eve")).isEmpty();
  }

  @Test
  void statusSaysWhyAViewIsNotServed() throws Exception {
    assertThat(
            TestPipeline.json(shop.pipeline.run("status", "--json").out()).findValuesAsText("view"))
        .containsExactlyInAnyOrder("user_profile", "pairs", "hashed", "items");
    assertThat(LocalCluster.run(shop.withoutMirror(), "status").out())
        .contains("items: unknown. These settings have no footfall.mirror.url", redis.url());

    shop.pipeline.overwrite("items", "hat", "stat:visits", Bytes.toBytes(9L));
    shop.pipeline.run("mirror", "--recopy=items");
    shop.awaitServing();
    assertThat(shop.read("items", "hat", "visits")).isEqualTo(9L);

    shop.pipeline.run("stop");
    assertThat(shop.pipeline.run("status").out()).contains("items: falling back. The job is not");
    redis.kill();
    assertThat(shop.pipeline.run("status").out()).contains("falling back. Cannot connect to Redis");
  }

  private byte[] profileKey(String user) {
    return shop.keysWith(":r:" + user).get(0).getBytes(ISO_8859_1);
  }

  private static void awaitAgeFromRedis(FootfallClient client, long age) {
    eventually(
        () -> {
          long served = client.mirrorReads().served();
          assertThat(client.profiles().select("age").get("ann").get("age")).isEqualTo(age);
          assertThat(client.mirrorReads().served()).isGreaterThan(served);
        });
  }
}
