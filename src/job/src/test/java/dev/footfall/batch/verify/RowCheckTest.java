package dev.footfall.batch.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.TableKey;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.ViewWindows;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RowCheckTest {
  private static final long HOUR = 3_600_000;
  private static final long NOON = Instant.parse("2024-03-20T12:00:00Z").toEpochMilli();
  private static final ClassLoader CODE = RowCheckTest.class.getClassLoader();
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          """
          CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
          WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          CREATE VIEW user_profile AS SELECT user_id,
            COUNT(*) FILTER (WHERE event_type = 'buy') AS buys,
            COUNT(*) FILTER (WHERE event_time >= AGO('1h')) AS recent
          FROM behavior GROUP BY user_id;
          """,
          "features.sql",
          CODE);

  @Test
  void aNewerEventThatHadExpiredWhenItCameIsNoFault() {
    assertThat(differences(scope(NOON + 5 * HOUR, true), row(), "pv")).isEmpty();
    assertThat(differences(scope(NOON, true), row(), "pv")).isEmpty();
  }

  @Test
  void aNewerEventThatTheRowLacksIsAFaultOnlyInAStream() {
    assertThat(differences(scope(NOON, true), row(), "buy")).containsExactly("stat:buys=1");
    assertThat(differences(scope(NOON, false), row(), "buy")).isEmpty();
  }

  @Test
  void anEventInTheFutureIsNotExpectedInAnyRow() {
    long ahead = System.currentTimeMillis() + 240_000;

    assertThat(differences(scope(NOON, true), row(), "buy", ahead)).isEmpty();
    assertThat(differences(scope(NOON, true), null, "buy", ahead)).isEmpty();
  }

  @Test
  void aTableThatWasEmptiedAfterALoadDiffers() {
    assertThat(differences(scope(0, false), null, "buy"))
        .containsExactly("stat:buys=1", "stat:recent=1");
  }

  @Test
  void anotherPipelinesIndexRowIsNeitherExtraNorMissing() {
    AuditKey key = AuditKey.of(new IndexKey("buy", LocalDate.of(2024, 3, 20), "1"));
    RowCheck check = new IndexRowCheck(scope(NOON, true), key);
    check.add(AuditScanner.ALLOWS);
    assertThat(check.finish()).isEmpty();
    check.add(AuditScanner.ROW);
    assertThat(check.finish()).isEmpty();
  }

  private static Profile row() {
    return new Profile(List.of("1"), NOON, new Object[] {0L, 0L}, null);
  }

  private static AuditScope scope(long clock, boolean streaming) {
    return new AuditScope(
        DEFINITIONS,
        Settings.DEFAULTS,
        List.of(new TableHistory(DEFINITIONS.onlyTable(), History.empty(TableKey.first("main")))),
        Map.of(),
        clock,
        streaming,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        Set.of());
  }

  /** Checks the row against one event, an hour after noon. */
  private static Stream<String> differences(AuditScope scope, @Nullable Profile row, String type) {
    return differences(scope, row, type, NOON + HOUR);
  }

  private static Stream<String> differences(
      AuditScope scope, @Nullable Profile row, String type, long time) {
    Map<String, Object> values =
        Map.of("user_id", "1", "event_type", type, "event_time", Instant.ofEpochMilli(time));
    Event event = new Event("1", type, time, null, values, null, new Position(0, 0), time);
    EventEvaluator.Accepted accepted =
        new EventEvaluator(DEFINITIONS, DEFINITIONS.onlyTable(), Settings.DEFAULTS, CODE)
            .project(
                (EventRow)
                    new EventDecoder(DEFINITIONS.onlyTable(), Settings.DEFAULTS, CODE)
                        .decode(event));
    ByteWriter bytes = new ByteWriter();
    accepted.inputsOf(0).get(0).write(bytes);
    ViewWindows windows = ViewWindows.inMemory(DEFINITIONS.views().get(0), CODE);
    RowCheck check = new ProfileRowCheck(scope, new AuditKey(0, "1"), windows, row);
    check.add(bytes.toArray());
    return check.finish().stream().map(finding -> finding.qualifier() + "=" + finding.expected());
  }
}
