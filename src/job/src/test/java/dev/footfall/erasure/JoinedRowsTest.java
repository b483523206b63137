package dev.footfall.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.event.Version;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Tests where an erased user's id can get to through joins, and how it is cleared. */
class JoinedRowsTest {
  private static final ClassLoader CODE = JoinedRowsTest.class.getClassLoader();
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
"""
CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3), item STRING)
WITH ('connector' = 'footfall', 'topic' = 'e', 'format' = 'json');
CREATE TABLE listing (id STRING, user_id STRING, city STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'footfall', 'topic' = 'listing', 'format' = 'json');
CREATE TABLE city (id STRING, country STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'footfall', 'topic' = 'city', 'format' = 'json');
CREATE TABLE account (user_id STRING, plan STRING, PRIMARY KEY (user_id) NOT ENFORCED)
WITH ('connector' = 'footfall', 'topic' = 'account', 'format' = 'json');
CREATE VIEW sellers AS SELECT p.user_id, MAX(c.country) AS country, MAX(p.user_id) AS seller,
  MAX(a.user_id) AS buyer, MAX(a.plan) AS plan
FROM e JOIN listing FOR SYSTEM_TIME AS OF e.event_time AS p ON p.id = e.item
JOIN city FOR SYSTEM_TIME AS OF e.event_time AS c ON c.id = p.city
JOIN account FOR SYSTEM_TIME AS OF e.event_time AS a ON a.user_id = e.user_id
GROUP BY p.user_id
""",
          "test.sql",
          CODE);
  private static final EventTable EVENTS = DEFINITIONS.table("e");
  private static final Join LISTING = join("listing");
  private static final Join CITY = join("city");
  private static final Join ACCOUNT = join("account");

  /** The first records of three topics have the same order. */
  private static final Event FIRST =
      new Event(
          "hat",
          "listing",
          5,
          null,
          Map.of(),
          Map.of(),
          null,
          new Position(0, 0),
          5,
          0,
          false,
          Version.of(false, Version.NO_SEQUENCE, "cy"),
          Map.of());

  private static final List<StoredEvent> ERASED =
      List.of(
          new StoredEvent(
              FIRST, EventSchema.of(LISTING.table(), Settings.DEFAULTS), 1, new byte[0]));

  @Test
  void aJoinedUserIsNotTheEventsUser() {
    IdExposure view =
        new IdExposure(DEFINITIONS, DEFINITIONS.view("sellers"), EVENTS, new Evaluations(CODE));

    assertThat(view.ownerColumn()).isEqualTo(-1);
    assertThat(view.featuresShowing(UserField.of(EVENTS))).containsOnly("stat:buyer");
    assertThat(view.featuresShowing(UserField.of(LISTING.table()))).containsOnly("stat:seller");
    assertThat(EVENTS.joins())
        .filteredOn(join -> UserKeys.reachesOtherUsers(join, EVENTS))
        .containsExactly(LISTING);
  }

  @Test
  void anErasedRowIsClearedWithWhatWasLookedUpThroughIt() {
    Event event = seeing("someone");

    assertThat(search(ERASED).apply(event).orElseThrow().event().joined())
        .containsEntry(LISTING.id(), JoinedRow.NONE)
        .containsEntry(CITY.id(), JoinedRow.NONE)
        .containsEntry(ACCOUNT.id(), event.joined().get(ACCOUNT.id()));
  }

  @Test
  void aVersionThatIsNoLongerStoredIsKnownByItsUser() {
    assertThat(search(List.of()).apply(seeing("cy"))).isPresent();
    assertThat(search(List.of()).apply(seeing("cyril"))).isEmpty();
  }

  @Test
  void aDroppedJoinLosesItsResult() {
    SeenRows seen = new SeenRows(Map.of("cy", 9L), Set.of(LISTING.id()));
    seen.addVersions(ERASED);

    assertThat(seen.apply(seeing("someone")).orElseThrow().event().joined())
        .containsOnlyKeys(CITY.id(), ACCOUNT.id());
  }

  private static SeenRows search(List<StoredEvent> listings) {
    SeenRows seen = new SeenRows(Map.of("cy", 9L), Set.of(LISTING.id()));
    seen.addVersions(listings);
    EVENTS
        .joins()
        .forEach(it -> seen.addJoin(EVENTS, it, it.equals(LISTING) ? listings : List.of()));
    return seen;
  }

  private static Event seeing(String seller) {
    byte[] order = FIRST.order();
    return new Event("ann", "e", 7, null, Map.of(), null, new Position(0, 0), 7)
        .withJoined(
            Map.of(
                LISTING.id(), JoinedRow.of(LISTING, order, new Object[] {"hat", seller, "oslo"}),
                CITY.id(), JoinedRow.of(CITY, order, new Object[] {"oslo", "no"}),
                ACCOUNT.id(), JoinedRow.of(ACCOUNT, order, new Object[] {"ann", "free"})));
  }

  private static Join join(String table) {
    return EVENTS.joins().stream()
        .filter(join -> join.table().name().equals(table))
        .findFirst()
        .orElseThrow();
  }
}
