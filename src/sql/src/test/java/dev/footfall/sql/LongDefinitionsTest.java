package dev.footfall.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.schema.Expression;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that long SQL either compiles, or is refused with its line and the limit. */
class LongDefinitionsTest {

  @Test
  void stepsThatRepeatAColumnAreCompiledInPieces() {
    Expression argument = Shop.firstTerm(Shop.view(steps(8))).arguments().get(0);

    assertThat(Stream.of(50, 5, -4))
        .map(x -> Shop.evaluate(argument, null, null, null, null, x, null))
        .containsExactly(42L, 1L, -4L);
  }

  @Test
  void tooManyStepsAreRefusedAtTheStepThatPassesTheLimit() {
    assertThatThrownBy(() -> Shop.view(steps(40)))
        .hasMessageStartingWith("features.sql:12:")
        .hasMessageContaining("limit of 200,000 parts");
  }

  @Test
  void aDeepExpressionCompiles() {
    Expression argument =
        Shop.firstTerm(Shop.byUser("MAX(" + repeat(450, "quantity", " + ") + ") AS f"))
            .arguments()
            .get(0);

    assertThat(Shop.evaluate(argument, null, null, null, null, 5_000_000, null))
        .isEqualTo(2_250_000_000L);
  }

  static Stream<Arguments> tooLong() {
    return Stream.of(
        refused("OR", repeat(1_000, "item = 'a#'", " OR "), "500 levels"),
        refused("a huge OR", repeat(20_000, "item = 'a#'", " OR "), "500 levels"),
        refused("a sum", repeat(1_000, "quantity", " + "), "500 levels"),
        refused("calls", "UPPER(".repeat(600) + "item" + ")".repeat(600), "500 levels"),
        refused("AND", repeat(450, "quantity <> #", " AND "), "400 AND terms"),
        refused(
            "CASE", "CASE " + repeat(1_000, "WHEN item = 'a#' THEN #", " ") + " END", "400 WHENs"),
        refused("IF", repeat(450, "IF(quantity = #, #, ", "") + "0" + ")".repeat(450), "400 WHENs"),
        refused(
            "IN",
            "IF(".repeat(8) + "item" + " IN ('a', 'b', 'c', 'd'), 'e', 'f')".repeat(8),
            "5,000 parts"),
        refused(
            "DISTINCT",
            "(".repeat(9) + "item = 'a'" + ") IS DISTINCT FROM TRUE".repeat(9),
            "5,000 parts"),
        refused("NULLIF", "NULLIF(".repeat(14) + "item" + ", 'a')".repeat(14), "5,000 parts"));
  }

  @ParameterizedTest
  @MethodSource("tooLong")
  void isRefused(String expression, String limit) {
    assertThatThrownBy(() -> Shop.byUser("\nMAX(" + expression + ") AS f"))
        .hasMessageStartingWith("features.sql:3:")
        .hasMessageContaining("limit of " + limit);
  }

  private static Arguments refused(String name, String expression, String limit) {
    return Arguments.of(Named.of(name, expression), limit);
  }

  /** Each step is on a line of its own, and the first is on line 3. */
  private static String steps(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                ",\ns%d AS (SELECT user_id, CASE WHEN x > 1 THEN x - 1 ELSE x END AS x FROM s%d)"
                    .formatted(i + 1, i))
        .collect(
            joining(
                "",
                "WITH s0 AS (SELECT user_id, quantity AS x FROM events)",
                " SELECT user_id, SUM(x) AS f FROM s" + count + " GROUP BY user_id"));
  }

  private static String repeat(int count, String term, String separator) {
    return IntStream.range(0, count)
        .mapToObj(i -> term.replace("#", Integer.toString(i)))
        .collect(joining(separator));
  }
}
