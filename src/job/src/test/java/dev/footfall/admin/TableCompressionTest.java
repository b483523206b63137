package dev.footfall.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableCompressionTest {
  @ParameterizedTest
  @CsvSource({
    "2.2.7, false",
    "2.4.17-amzn-2, false",
    "2.5.8-hadoop3, false",
    "2.5.10-hadoop3, false",
    "2.5.11-hadoop3, true",
    "2.5.13, false",
    "2.6.0-hadoop3, true",
    "2.6.4, false",
    "3.0.0, true"
  })
  void onlyReleasesOnARecentHadoopBundleSnappy(String version, boolean bundles) {
    assertThat(TableCompression.bundlesSnappy(version)).isEqualTo(bundles);
  }
}
