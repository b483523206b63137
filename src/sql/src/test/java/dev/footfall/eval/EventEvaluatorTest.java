package dev.footfall.eval;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.sql.DefinitionCompiler;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventEvaluatorTest {
  private static final ClassLoader CODE = EventEvaluatorTest.class.getClassLoader();
  private static final String PLAIN = "SELECT user_id, COUNT(*) AS n FROM t GROUP BY user_id";

  @ParameterizedTest
  @ValueSource(
      strings = {"SUM(CAST(coupon AS INT))", "COUNT(*) FILTER (WHERE CAST(coupon AS INT) > 0)"})
  void anArgumentOrAFilterThatThrowsCostsOnlyItsOwnFeature(String feature) {
    EventEvaluator.Accepted accepted =
        evaluate("SELECT user_id, " + feature + " AS x, COUNT(*) AS n FROM t GROUP BY user_id");

    assertThat(Stream.of(accepted.inputsOf(0).get(0).inputs()).map(Objects::nonNull))
        .containsExactlyInAnyOrder(false, true);
    assertThat(accepted.inputsOf(1)).hasSize(1);
    assertThat(accepted.leftOut().detail()).startsWith("view v, stat:x: ").contains("SPRING");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT user_id, COUNT(*) AS n FROM t WHERE CAST(coupon AS INT) > 0 GROUP BY user_id",
        "SELECT CAST(coupon AS INT) AS k, COUNT(*) AS n FROM t GROUP BY CAST(coupon AS INT)",
        "SELECT REPEAT(coupon, 9000) AS k, COUNT(*) AS n FROM t GROUP BY REPEAT(coupon, 9000)"
      })
  void aWhereOrAKeyThatFailsCostsOnlyItsOwnView(String query) {
    EventEvaluator.Accepted accepted = evaluate(query);

    assertThat(accepted.inputsOf(0)).isEmpty();
    assertThat(accepted.inputsOf(1)).hasSize(1);
    assertThat(accepted.leftOut().detail()).startsWith("view v, ").contains("GROUP BY");
  }

  @Test
  void aFailureIsNotCarriedOverToTheNextEvent() {
    EventEvaluator evaluator =
        evaluator("SELECT user_id, SUM(CAST(coupon AS INT)) AS x FROM t GROUP BY user_id");

    assertThat(evaluate(evaluator, "SPRING").leftOut()).isNotNull();
    assertThat(evaluate(evaluator, "10").leftOut()).isNull();
  }

  @Test
  void anEmptyLoginIsNamedUnlessTheUserSkipsIt() {
    EventEvaluator.Outcome plain = withEmptyLogin("COALESCE(login, device)");
    EventEvaluator.Outcome skipping = withEmptyLogin("COALESCE(NULLIF(login, ''), device)");

    assertThat(((EventEvaluator.Rejected) plain).rejection().detail())
        .contains("login is empty text", "NULLIF(login, '')");
    assertThat(((EventEvaluator.Accepted) skipping).row().user()).isEqualTo("phone");
  }

  private static EventEvaluator.Outcome withEmptyLogin(String user) {
    String file =
        """
        CREATE TABLE t (login STRING, device STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), user_id AS %s)
        WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
        CREATE VIEW w AS %s;
        """
            .formatted(user, PLAIN);
    String record = "{'login':'','device':'phone','event_type':'pv','event_time':'2024-01-01'}";
    return EventEvaluator.byTable(
            DefinitionCompiler.compile(file, "t.sql", CODE), Settings.DEFAULTS, CODE)
        .apply("t")
        .evaluate(RawRecord.of(record.replace('\'', '"').getBytes(UTF_8)), Long.MAX_VALUE);
  }

  private static EventEvaluator.Accepted evaluate(String query) {
    return evaluate(evaluator(query), "SPRING");
  }

  private static EventEvaluator.Accepted evaluate(EventEvaluator evaluator, String coupon) {
    RawRecord record = RawRecord.of(("ann,buy,2024-01-01," + coupon).getBytes(UTF_8));
    return (EventEvaluator.Accepted) evaluator.evaluate(record, System.currentTimeMillis());
  }

  private static EventEvaluator evaluator(String query) {
    String file =
        """
        CREATE TABLE t (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), coupon STRING)
        WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
        CREATE VIEW v AS %s;
        CREATE VIEW w AS %s;
        """
            .formatted(query, PLAIN);
    return EventEvaluator.byTable(
            DefinitionCompiler.compile(file, "t.sql", CODE), Settings.DEFAULTS, CODE)
        .apply("t");
  }
}
