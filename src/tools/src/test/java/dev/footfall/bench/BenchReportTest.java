package dev.footfall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BenchReportTest {
  @Test
  void aRatioIsOfMedians() throws Exception {
    BenchReport report = new BenchReport(line -> {});
    List.of(1.0, 2.0, 100.0).forEach(seconds -> report.rate("compute", 1_000, seconds));
    List.of(5.0, 10.0, 20.0).forEach(seconds -> report.rate("sql", 100, seconds));

    JsonNode json = new ObjectMapper().readTree(report.json());

    assertThat(json.get("ratios").toString()).isEqualTo("{\"compute_vs_sql\":50.0}");
    assertThat(json.at("/events_per_second/compute").toString())
        .isEqualTo("{\"median\":500.0,\"least\":10.0,\"most\":1000.0,\"events\":1000}");
  }

  @Test
  void aPercentileIsOneOfTheValues() {
    Samples samples = new Samples(IntStream.range(0, 200).mapToObj(i -> 200.0 - i).toList());

    assertThat(samples.percentile(0.99)).isEqualTo(198);
    assertThat(samples.median()).isEqualTo(100.5);
  }
}
