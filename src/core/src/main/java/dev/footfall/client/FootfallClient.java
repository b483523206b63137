package dev.footfall.client;

import dev.footfall.config.Settings;
import dev.footfall.feature.ViewSchema;
import dev.footfall.store.KeyRange;
import dev.footfall.store.Readiness;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.window.Profile;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what pipelines have stored. It is safe for use by many threads. Close each stream. */
public final class FootfallClient implements AutoCloseable {
  private static final String USUAL_VIEW = "user_profile";

  private final Store store;

  private FootfallClient(Store store) {
    this.store = store;
  }

  public static FootfallClient open(Settings settings) {
    return new FootfallClient(Store.open(settings));
  }

  public ViewSchema view(String name) {
    return store.catalog().view(name);
  }

  /** The only stored view, or else {@code user_profile}. */
  public ViewSchema defaultView() {
    List<ViewSchema> views = store.catalog().views();
    return views.size() == 1 ? views.get(0) : view(USUAL_VIEW);
  }

  /**
   * The profiles whose first key column has this text: at most one if that is the only key column.
   * An absent row means the values over no events.
   */
  public Stream<Profile> profiles(ViewSchema view, String key) {
    return store.profiles(view).startingWith(List.of(key));
  }

  /** By qualifier, how far the features that upgrades have added or changed can be trusted. */
  public Map<String, Readiness> readiness(ViewSchema view) {
    return store.catalog().readiness(view.name());
  }

  /** Scans the view's whole table. */
  public Stream<Profile> export(ViewSchema view) {
    return store.profiles(view).scan(KeyRange.ALL);
  }

  /** The user's latest events, newest first. */
  public Stream<StoredEvent> events(String user, int limit) {
    return store.events().latest(user, limit);
  }

  /** Each user with an event of the type on that date in the pipeline's zone, once. */
  public Stream<String> users(String type, LocalDate date) {
    return store.events().users(type, date);
  }

  @Override
  public void close() {
    store.close();
  }
}
