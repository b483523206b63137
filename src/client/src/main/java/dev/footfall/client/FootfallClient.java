package dev.footfall.client;

import dev.footfall.config.Settings;
import dev.footfall.store.event.EventQuery;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what pipelines have stored. Make one for your process, and share it. */
public final class FootfallClient implements AutoCloseable {
  private final ClientContext session;

  private FootfallClient(ClientContext session) {
    this.session = session;
  }

  /**
   * Takes {@code hbase.}, {@code zookeeper.} and {@code footfall.} settings, and ignores others.
   */
  public static FootfallClient connect(Map<String, String> settings) {
    return new FootfallClient(new ClientContext(new Settings(settings)));
  }

  /** The only stored view, or else {@code user_profile}. */
  public Profiles profiles() {
    return profiles("");
  }

  public Profiles profiles(String view) {
    return new Profiles(session, view, List.of(), session.timeout());
  }

  /** The user's events, newest first. */
  public Events events(String user) {
    return new Events(
        session,
        new EventQuery(ClientContext.checkKey(user), 0, Long.MAX_VALUE, Set.of(), null),
        session.timeout());
  }

  /** The users who had an event of the type on one of those dates, in the pipeline's zone. */
  public Users users(String type, LocalDate first, LocalDate last) {
    return new Users(
        session,
        ClientContext.checkKey(type),
        Users.dates(first, last),
        null,
        false,
        session.timeout());
  }

  @Override
  public void close() {
    session.close();
  }
}
