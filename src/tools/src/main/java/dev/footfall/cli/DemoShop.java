package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.traffic.Traffic;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sends the demo's generated events, and prints a table that shows its busiest user's profile
 * changing.
 */
final class DemoShop {
  static final String USER = "1";
  private static final int USERS = 1_000;
  private static final int HISTORY_EVENTS = 20_000;
  private static final int EVENTS_PER_SECOND = 200;
  private static final int BUSY_SECONDS = 8;
  private static final int IDLE_SECONDS = 12;
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(3);
  private static final int COLUMNS_SHOWN = 4;

  private final Definitions definitions;
  private final ViewSchema view;
  private final Settings settings;
  private final PrintWriter out;
  private final PrintWriter err;

  DemoShop(Definitions definitions, Settings settings, PrintWriter out, PrintWriter err) {
    this.definitions = definitions;
    this.view = definitions.view("user_profile").schema();
    this.settings = settings;
    this.out = out;
    this.err = err;
  }

  /**
   * Throws if the stack has a pipeline with the demo's name but other definitions. That pipeline is
   * the user's own, and must not receive generated events.
   */
  void requireNoUserPipeline() {
    try (Store store = Store.open(settings)) {
      if (store.catalog().pipelines().stream()
          .anyMatch(
              stored ->
                  stored.name().equals(definitions.pipeline())
                      && !stored.definitions().equals(definitions.source()))) {
        throw new FootfallException(
            "This local stack holds a pipeline with other definitions, which the demo would"
                + " overwrite. Give it a stack of its own: FOOTFALL_HOME=~/footfall-demo footfall demo");
      }
    }
  }

  void sendHistory() {
    try (Topics topics = new Topics(settings);
        Publisher publisher = publisher()) {
      if (!topics.holdsRecords(definitions.onlyTable().topic())) {
        err.printf("Sending a month of history: %,d events of %,d users.%n", HISTORY_EVENTS, USERS);
        Traffic traffic = new Traffic(1, USERS, Traffic.Style.FLAWED);
        publisher.publish(
            traffic.history(HISTORY_EVENTS, Duration.ofDays(30), Instant.now()), sent -> {});
      }
    }
  }

  void play() throws InterruptedException {
    // A new seed gives new event ids, so that a second demo is not all duplicates.
    Traffic traffic = new Traffic(System.nanoTime(), USERS, Traffic.Style.WITH_IDS);
    Iterator<RawRecord> live = traffic.live(Clock.systemUTC());
    try (Store store = Store.open(settings);
        Publisher publisher = publisher()) {
      ProfileLookup profiles = store.profiles(view);
      awaitLive(live, publisher, profiles);
      out.println("\nUser " + USER + " in HBase, each second while the shop is busy:");
      out.println(line(view.features().stream().map(Column::name).toList()));
      for (int second = 0; second < BUSY_SECONDS + IDLE_SECONDS; second++) {
        if (second == BUSY_SECONDS) {
          out.println("The traffic stops. With no event to prompt it, the short window empties:");
        }
        sendForOneSecond(second < BUSY_SECONDS ? EVENTS_PER_SECOND : 0, live, publisher);
        read(profiles).ifPresent(profile -> out.println(line(cells(profile))));
      }
    }
  }

  void sendUntil(BooleanSupplier done) throws InterruptedException {
    Iterator<RawRecord> live =
        new Traffic(System.nanoTime(), USERS, Traffic.Style.WITH_IDS).live(Clock.systemUTC());
    try (Publisher publisher = publisher()) {
      while (!done.getAsBoolean()) {
        sendForOneSecond(EVENTS_PER_SECOND / 4, live, publisher);
      }
    }
  }

  private void awaitLive(Iterator<RawRecord> live, Publisher publisher, ProfileLookup profiles)
      throws InterruptedException {
    err.println("Waiting for the job to catch up.");
    Instant start = Instant.now();
    while (read(profiles)
        .filter(row -> row.asOf() > System.currentTimeMillis() - 1_500)
        .isEmpty()) {
      if (Instant.now().isAfter(start.plus(CATCH_UP_TIMEOUT))) {
        throw new FootfallException("The job has not caught up. See logs/ in FOOTFALL_HOME.");
      }
      sendForOneSecond(EVENTS_PER_SECOND, live, publisher);
    }
  }

  /** Sends this many events, spread over one second. */
  private static void sendForOneSecond(int events, Iterator<RawRecord> live, Publisher publisher)
      throws InterruptedException {
    for (int tenth = 0; tenth < 10; tenth++) {
      IntStream.range(0, events / 10).forEach(unused -> publisher.send(live.next()));
      publisher.flush();
      Thread.sleep(100);
    }
  }

  private static Optional<Profile> read(ProfileLookup profiles) {
    return profiles.get(List.of(List.of(USER))).get(0);
  }

  private static List<String> cells(Profile profile) {
    return IntStream.range(0, profile.values().length)
        .mapToObj(i -> String.valueOf(profile.values()[i]))
        .toList();
  }

  private static String line(List<String> cells) {
    return cells.stream().limit(COLUMNS_SHOWN).map("%18s"::formatted).collect(Collectors.joining());
  }

  private Publisher publisher() {
    return new Publisher(definitions.onlyTable(), settings, getClass().getClassLoader());
  }
}
