package dev.footfall.startup;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.cluster.UserJars;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.job.FunctionJar;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.StateNames;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.meta.Completeness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests that {@code plan} reports the changes that fingerprints do not show: changes to parsing
 * options and to the code of user functions.
 */
class StateNamesTest {
  private static final String FILE =
      """
      CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), price DOUBLE)
      WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'csv');
      CREATE VIEW v AS SELECT user_id, COUNT(*) AS n, SUM(price) AS spend FROM e GROUP BY user_id;
      """;
  private static final String SHOUT =
      """
      public class Shout extends org.apache.flink.table.functions.ScalarFunction {
        public String eval(String text) { return text + Mark.get(); }
      }
      class Mark { static String get() { return "!"; } }
      class Unused { int version = 1; }
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'csv'        | 'csv', 'decimal-separator' = ','        | KEPT CHANGED
      'csv'        | 'csv', 'decimal-separator' = '.'        | KEPT KEPT
      'csv'        | 'csv', 'csv.null-literal' = 'NA'        | CHANGED CHANGED
      'csv'        | 'csv', 'event-time.format' = 'd/M/yyyy' | CHANGED CHANGED
      'csv'        | 'csv', 'fields.event_time' = 'sent_at'  | CHANGED CHANGED
      'csv'        | 'csv', 'csv.header' = 'false'           | KEPT KEPT
      'shop'       | 'store'                                 | KEPT KEPT
      price DOUBLE | price DOUBLE, event_id STRING           | CHANGED CHANGED
      """)
  void aChangeOfParsingChangesTheFeaturesThatItAffects(String from, String to, String expected) {
    ClassLoader code = getClass().getClassLoader();
    Manifest first = DefinitionCompiler.compile(FILE, "a.sql", code).manifest();
    Manifest ofFormat1 =
        new Manifest(
            first.pipeline(),
            List.of(new Manifest.Table(0, "", "shop")),
            first.zone(),
            first.views(),
            FILE,
            Map.of(),
            StateNames.NONE);
    Manifest second = next(ofFormat1, FILE.replace(from, to), code);
    assertThat(kinds(first, second)).isEqualTo(expected);
    assertThat(kinds(second, next(second, FILE.replace(from, to), code))).isEqualTo("KEPT KEPT");
    assertThat(kinds(second, next(second, FILE, code))).isEqualTo(expected);
  }

  @Test
  void aFunctionChangesWithItsCodeAndTheCodeThatItCalls() throws IOException {
    String file =
        FunctionJar.DECLARATION
            + FILE.replace(
                "AS spend",
                "AS spend, MAX(shout(event_type)) AS inside, shout(MAX(event_type)) AS outside");
    try (UserJars first = jar("first", SHOUT);
        UserJars rebuilt = jar("rebuilt", SHOUT.replace("version = 1", "version = 2"));
        UserJars changed = jar("changed", SHOUT.replace("\"!\"", "\"?\""))) {
      Manifest before = DefinitionCompiler.compile(file, "a.sql", first).manifest();
      assertThat(kinds(before, next(before, file, rebuilt))).isEqualTo("KEPT KEPT KEPT KEPT");
      assertThat(UpgradePlan.between(before, next(before, file, changed)).changes())
          .map(change -> change.kind() + " " + change.filled())
          .containsExactly("KEPT false", "KEPT false", "CHANGED true", "CHANGED false");
    }
  }

  @Test
  void aCorrectedMeasureKeepsItsOldStateOnlyIfItsEventsHaveExpired() {
    ClassLoader code = getClass().getClassLoader();
    String file =
        FILE.replace("price DOUBLE", "price INT")
            .replace(
                "COUNT(*) AS n, SUM(price)",
                "SUM(price * price) FILTER (WHERE event_time >= AGO('1d')) AS n, SUM(price * price)");
    Definitions now = DefinitionCompiler.compile(file, "a.sql", code);
    Manifest.ViewManifest view =
        new Manifest.ViewManifest(
            "v",
            now.manifest().views().get(0).key(),
            List.of(
                new Manifest.FeatureManifest("stat:n", "f1", List.of("a1")),
                new Manifest.FeatureManifest("stat:spend", "f2", List.of("a2"))));
    Manifest released =
        new Manifest(
            "main",
            List.of(new Manifest.Table(0, "", "shop")),
            "UTC",
            List.of(view),
            file,
            Map.of(),
            StateNames.NONE);
    Map<String, Measure> measures = now.measuresOf(released);
    long lastYear = System.currentTimeMillis() - Duration.ofDays(365).toMillis();

    Manifest whole =
        next(InheritedState.keptIn(released, measures, expiredAt(Long.MIN_VALUE)), file, code);
    Manifest expired =
        next(InheritedState.keptIn(released, measures, expiredAt(lastYear)), file, code);

    assertThat(whole.measures("v")).doesNotContain("a1", "a2");
    assertThat(expired.measures("v")).contains("a2").doesNotContain("a1");
    assertThat(next(expired, file, code).measures("v")).isEqualTo(expired.measures("v"));
    assertThat(
            now.continuing(expired.with(expired.tables(), expired.names().rebuilding(List.of("v"))))
                .manifest()
                .measures("v"))
        .doesNotContain("a2");
  }

  private static Completeness expiredAt(long time) {
    return new Completeness(Long.MIN_VALUE, Long.MIN_VALUE, time);
  }

  private UserJars jar(String name, String source) throws IOException {
    return UserJars.of(
        FunctionJar.build(Files.createDirectory(folder.resolve(name)), source).toString());
  }

  private static Manifest next(Manifest before, String file, ClassLoader code) {
    return Preparation.continuing(
            DefinitionCompiler.compile(file, "b.sql", code),
            Optional.of(before),
            StartOptions.DEFAULT)
        .manifest();
  }

  private static String kinds(Manifest before, Manifest after) {
    return UpgradePlan.between(before, after).requireSafe().changes().stream()
        .map(change -> change.kind().name())
        .collect(joining(" "));
  }
}
