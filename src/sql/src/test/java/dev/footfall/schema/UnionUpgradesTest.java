package dev.footfall.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests which state an upgrade keeps when tables and branches change. All tables have one shape, so
 * only their ids tell their terms apart. "a=t" is the table a on the topic t.
 */
class UnionUpgradesTest {
  private static final String A = "COUNT(*) FILTER (WHERE kind = 'a')";
  private static final String B = "COUNT(*) FILTER (WHERE kind = 'b')";
  private static final String FEATURES =
      "%s AS a, %s AS b, SUM(n) AS total, %1$s - %2$s AS lead_of_a".formatted(A, B);
  private static final Manifest TWO = compile(file("a b", "a b", FEATURES)).manifest();

  @Test
  void aNewTableThatNoViewReadsChangesNothing() {
    Manifest next = next(TWO, file("c a b", "a b", FEATURES));

    assertThat(next.views()).isEqualTo(TWO.views());
    assertThat(next.tables()).map(Manifest.Table::id).containsExactly(2, 0, 1);
  }

  @Test
  void aNewBranchAddsOneTermToTheStateOfTheMeasuresThatCountIt() {
    Manifest next = next(TWO, file("a b c", "a b c", FEATURES));

    assertThat(changes(TWO, next)).isEqualTo("KEPT, KEPT, EXTENDED filled, KEPT");
    assertThat(next.measures("v")).isEqualTo(TWO.measures("v"));
    assertThat(terms(next, "total"))
        .hasSize(3)
        .doesNotHaveDuplicates()
        .containsAll(terms(TWO, "total"));
  }

  @Test
  void aMeasureThatLosesABranchGetsNewStateEvenUnderTermsThatItOnceHad() {
    Manifest one = compile(file("a b", "a", "SUM(n) AS total")).manifest();
    Manifest grown = next(one, file("a b", "a b", "SUM(n) AS total"));
    Manifest shrunk = next(grown, file("a b", "a", "SUM(n) AS total"));

    assertThat(grown.measures("v")).isEqualTo(one.measures("v"));
    assertThat(changes(grown, shrunk)).isEqualTo("CHANGED filled");
    assertThat(shrunk.measures("v")).doesNotContainAnyElementsOf(grown.measures("v"));
    assertThat(next(shrunk, shrunk.definitions())).isEqualTo(shrunk);
  }

  @Test
  void oldStateGoesToTheMeasureThatNeedsNoFill() {
    Manifest one = compile(file("a", "a", "COUNT(*) AS n")).manifest();
    Manifest next = next(one, file("a b", "a b", "COUNT(*) AS both_tables, " + A + " AS n"));

    assertThat(changes(one, next)).isEqualTo("ADDED filled, KEPT");
    assertThat(next.measures("v")).hasSize(2);
  }

  @Test
  void aSecondCopyOfABranchIsATermOfItsOwn() {
    Manifest twice = next(TWO, file("a b", "a b b", FEATURES));

    assertThat(changes(TWO, twice))
        .isEqualTo("KEPT, EXTENDED filled, EXTENDED filled, EXTENDED filled");
    assertThat(terms(twice, "b")).hasSize(2).doesNotHaveDuplicates().containsAll(terms(TWO, "b"));
    assertThat(changes(twice, next(twice, TWO.definitions())))
        .isEqualTo("KEPT, CHANGED filled, CHANGED filled, CHANGED filled");
  }

  @ParameterizedTest
  @CsvSource({
    "b a, a b",
    "a b, b a",
    "x=a y=b, x:a y:b",
    "y=a x=b, x:b y:a",
    "a=moved b, a b",
    "a b=b;more, a b"
  })
  void reorderingRenamingOrMovingTablesChangesNothing(String tables, String branches) {
    assertThat(changes(TWO, next(TWO, file(tables, branches, FEATURES))))
        .isEqualTo("KEPT, KEPT, KEPT, KEPT");
  }

  @Test
  void reorderingFeaturesChangesNothing() {
    Manifest before =
        compile(file("a b", "a b", FEATURES + ", SUM(n) / COUNT(*) AS mean, COUNT(*) AS n"))
            .manifest();
    String reordered =
        "COUNT(*) AS n, SUM(n) / COUNT(*) AS mean, %2$s AS b, %1$s - %2$s AS lead_of_a"
            .formatted(A, B);

    assertThat(changes(before, next(before, file("a b", "a b", reordered))))
        .isEqualTo("KEPT, KEPT, KEPT, KEPT, DROPPED, DROPPED");
  }

  @ParameterizedTest
  @CsvSource({"a=b b=a, a b", "a b, a:b b:a"})
  void whenTwoTablesSwapEachFeatureFollowsItsEvents(String tables, String branches) {
    Manifest swapped = next(TWO, file(tables, branches, FEATURES));

    assertThat(changes(TWO, swapped)).isEqualTo("RENAMED, RENAMED, KEPT, CHANGED");
    assertThat(feature(swapped, "a").measures()).isEqualTo(feature(TWO, "b").measures());
    assertThat(feature(swapped, "b").measures()).isEqualTo(feature(TWO, "a").measures());
  }

  @Test
  void aFeatureChangesWhenABranchMovesFromOneOfItsMeasuresToAnother() {
    String ratio = "COUNT(*) FILTER (WHERE kind <> 'c') - COUNT(*) FILTER (WHERE kind = 'c') AS x";
    Manifest before = compile(file("a b c", "a b c", ratio)).manifest();

    assertThat(changes(before, next(before, file("a b c", "a b c", ratio.replace("'c'", "'b'")))))
        .isEqualTo("CHANGED filled");
  }

  @Test
  void aDroppedTablesIdIsNotGivenAgain() {
    Manifest dropped = next(TWO, file("a", "a", FEATURES));
    Manifest back = next(dropped, TWO.definitions());

    assertThat(back.tables()).map(Manifest.Table::id).containsExactly(0, 2);
    assertThat(terms(back, "b")).doesNotContainAnyElementsOf(terms(TWO, "b"));
    assertThat(next(TWO, file("b c", "b c", FEATURES)).tables())
        .map(Manifest.Table::id)
        .containsExactly(1, 2);
  }

  @Test
  void aParsingOptionChangesOnlyTheMeasuresOfItsTable() {
    String file =
        TWO.definitions().replace("'topic' = 'b'", "'topic' = 'b', 'csv.null-literal' = 'NA'");

    assertThat(changes(TWO, next(TWO, file)))
        .isEqualTo("KEPT, CHANGED filled, CHANGED filled, CHANGED filled");
  }

  @Test
  void definitionsThatWereNamedAfterOtherStateAreRefused() {
    Manifest one = compile(file("a b", "a", "SUM(n) AS total")).manifest();
    Manifest grown = next(one, file("a b", "a b", "SUM(n) AS total"));

    assertThat(UpgradePlan.between(grown, one).refusals())
        .singleElement()
        .asString()
        .contains("counts a branch that these definitions lack");
  }

  @Test
  void aPipelineOfFormat1GainsTables() throws IOException {
    ObjectMapper json = new ObjectMapper();
    ObjectNode stored =
        json.valueToTree(compile(file("a", "a", "COUNT(*) AS n, SUM(n) AS total")).manifest());
    stored.put("topic", "a").remove(List.of("tables", "names", "models"));
    ((ObjectNode) stored.at("/views/0")).remove(List.of("otherKeys", "terms"));
    Manifest released = DefinitionCompiler.completed(json.treeToValue(stored, Manifest.class));

    Manifest next = next(released, file("b a", "b a", A + " AS n, SUM(n) AS total"));

    assertThat(next.tables())
        .containsExactly(new Manifest.Table(1, "b", "b"), new Manifest.Table(0, "a", "a"));
    assertThat(changes(released, next)).isEqualTo("KEPT, EXTENDED filled");
    assertThat(next.measures("v")).isEqualTo(released.measures("v"));
    assertThat(json.readValue(json.writeValueAsString(next), Manifest.class)).isEqualTo(next);
  }

  /** A branch "x:a" reads the table x, and has the kind a. */
  private static String file(String tables, String branches, String features) {
    String table =
        """
        CREATE TABLE %s (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)
        WITH ('connector' = 'footfall', 'topic' = '%s', 'format' = 'csv');
        """;
    return "%sCREATE VIEW v AS WITH e AS (%s) SELECT user_id, %s FROM e GROUP BY user_id"
        .formatted(
            each(tables, table, ""),
            each(branches, "SELECT user_id, n, '%2$s' AS kind FROM %1$s", " UNION ALL "),
            features);
  }

  private static String each(String pairs, String template, String separator) {
    return Stream.of(pairs.split(" "))
        .map(pair -> pair.split("[=:]", -1))
        .map(names -> template.formatted(names[0], names[names.length - 1]))
        .collect(joining(separator));
  }

  private static Manifest.FeatureManifest feature(Manifest manifest, String name) {
    return manifest.views().get(0).features().stream()
        .filter(feature -> feature.qualifier().equals("stat:" + name))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> terms(Manifest manifest, String feature) {
    return manifest.views().get(0).termsOf(feature(manifest, feature).measures().get(0));
  }

  private static String changes(Manifest before, Manifest after) {
    return UpgradePlan.between(before, after).requireSafe().changes().stream()
        .map(change -> change.kind() + (change.filled() ? " filled" : ""))
        .collect(joining(", "));
  }

  private static Manifest next(Manifest before, String file) {
    return compile(file).continuing(before).manifest();
  }

  private static Definitions compile(String file) {
    return DefinitionCompiler.compile(file, "test.sql", UnionUpgradesTest.class.getClassLoader());
  }
}
