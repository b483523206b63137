package dev.footfall.batch.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.Projection;
import dev.footfall.window.ViewWindows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class KeyedRowCheckTest {
  private static final long NOON = Instant.parse("2024-03-20T12:00:00Z").toEpochMilli();
  private static final long CURRENT = Long.MAX_VALUE;
  private static final ClassLoader CODE = KeyedRowCheckTest.class.getClassLoader();
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          """
          CREATE TABLE orders (user_id STRING, n INT, id INT, PRIMARY KEY (id) NOT ENFORCED)
          WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          CREATE VIEW v AS SELECT user_id, SUM(n) AS total FROM orders GROUP BY user_id;
          """,
          "features.sql",
          CODE);
  private static final View VIEW = DEFINITIONS.views().get(0);
  private static final AuditScope RUNNING = scope(true, Long.MAX_VALUE);

  @Test
  void onlyTheCurrentVersionsCount() {
    Contribution[] versions = {version(5, 0, NOON - 9), version(3, NOON - 9, CURRENT)};

    assertThat(differences(RUNNING, 3, versions)).isEmpty();
    assertThat(differences(RUNNING, 8, versions)).containsExactly("MISMATCHED 3");
    assertThat(differences(RUNNING, null, versions)).containsExactly("MISSING 3");
    assertThat(differences(RUNNING, 5, versions[0])).containsExactly("EXTRA null");
  }

  @Test
  void aLaterChangeIsExpectedInAStreamButNotAfterABoundedRun() {
    Contribution[] versions = {version(5, 0, NOON), version(3, NOON, CURRENT)};

    assertThat(differences(RUNNING, 5, versions)).containsExactly("MISMATCHED 3");
    assertThat(differences(scope(false, Long.MAX_VALUE), 5, versions)).isEmpty();
    assertThat(differences(scope(false, Long.MAX_VALUE), 3, versions)).isNotEmpty();
  }

  @Test
  void aVersionThatWasRemovedOrCameTooLateIsNoFault() {
    assertThat(differences(RUNNING, 3, version(3, NOON + 9, CURRENT))).isEmpty();
    assertThat(differences(RUNNING, 3, version(3, 0, CURRENT), version(7, NOON - 9, NOON + 9)))
        .isEmpty();
  }

  @Test
  void aChangeThatTheJobMayNotHaveAppliedIsNoFaultEitherWay() {
    long ahead = System.currentTimeMillis() + 240_000;

    assertThat(differences(RUNNING, 5, version(5, 0, ahead))).isEmpty();
    assertThat(differences(scope(true, NOON), 5, version(5, 0, NOON + 9))).isEmpty();
    assertThat(differences(scope(true, NOON), null, version(5, 0, NOON + 9))).isEmpty();
  }

  @Test
  void theEventsTtlDoesNotLimitWhatCanBeChecked() {
    assertThat(RUNNING.canCheck(VIEW, VIEW.features().get(0), NOON)).isTrue();
  }

  private static AuditScope scope(boolean streaming, long readUntil) {
    return new AuditScope(
        DEFINITIONS,
        Settings.DEFAULTS,
        List.of(),
        Map.of(),
        NOON,
        streaming,
        readUntil,
        NOON - 1,
        Set.of());
  }

  private static Contribution version(int n, long since, long until) {
    Projection projection = new Projection(VIEW, VIEW.branches().get(0), CODE);
    return new Contribution(
        Objects.requireNonNull(projection.project(new Object[] {"u", n, 1}, since)),
        true,
        since,
        until);
  }

  /** Checks a row as of noon that has this total, or no row. */
  private static Stream<String> differences(
      AuditScope scope, @Nullable Integer total, Contribution... versions) {
    Profile row =
        total == null ? null : new Profile(List.of("u"), NOON, new Object[] {total}, null);
    RowCheck check =
        new ProfileRowCheck(scope, new AuditKey(0, "u"), ViewWindows.inMemory(VIEW, CODE), row);
    Stream.of(versions).map(Contribution::bytes).forEach(check::add);
    return check.finish().stream().map(finding -> finding.kind() + " " + finding.expected());
  }
}
