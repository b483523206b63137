package dev.footfall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Programs;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MirrorBenchmarkIT {
  private static final MirrorBenchmark.Sizes TINY =
      new MirrorBenchmark.Sizes(2_000, 20, Duration.ofMillis(200), 1_200, Duration.ZERO);

  @Test
  @Tag("long")
  void aTinyRunPassesItsOwnChecksAndGivesEveryRatioButFeasts() throws Exception {
    Path redis = Path.of(Programs.find(List.of("valkey-server", "redis-server"), "valkey-server"));
    Settings settings =
        LocalCluster.settings(Service.KAFKA, Service.HBASE)
            .with(Map.of("footfall.table.regions", "1"));

    JsonNode report = run(settings, String.valueOf(redis.getParent()));

    assertThat(report.get("ratios").fieldNames())
        .toIterable()
        .contains(
            "mirror_1_client_vs_bare_p50",
            "mirror_20_client_vs_bare_p99",
            "mirror_20_hbase_vs_client_p50",
            "mirrored_vs_unmirrored",
            "mirrored_cpu_vs_unmirrored")
        .noneMatch(name -> name.contains("feast"));
    assertThat(report.at("/figures/values_checked").asLong()).isGreaterThan(200 * 20 * 16);
    assertThat(report.get("left_out").toString()).contains("--feast");
  }

  @Test
  @Tag("slow")
  void withoutRedisItMeasuresNothingAndSaysHowToInstallIt() throws Exception {
    JsonNode report = run(Settings.DEFAULTS, "");

    assertThat(report.get("ratios")).isEmpty();
    assertThat(report.get("left_out").toString()).contains("apt-get install redis-server");
  }

  private static JsonNode run(Settings settings, String searchPath) throws Exception {
    BenchReport report = new BenchReport(System.err::println);
    try (BenchCluster flink = new BenchCluster(settings)) {
      new MirrorBenchmark(flink, settings, new MirrorPrograms(searchPath, null), TINY, report)
          .run();
    }
    return new ObjectMapper().readTree(report.json());
  }
}
