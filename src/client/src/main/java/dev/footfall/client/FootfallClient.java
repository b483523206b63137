package dev.footfall.client;

import dev.footfall.config.Settings;
import dev.footfall.store.event.EventQuery;
import dev.footfall.store.mirror.MirrorCounts;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the features and events that Footfall's pipelines have stored in HBase.
 *
 * <pre>{@code
 * FootfallClient client = FootfallClient.connect(Map.of("hbase.zookeeper.quorum", "zk-1"));
 * ProfileRow row = client.profiles().get("1001866");
 * long orders = row.getLong("order_cnt_30d", 0);
 * }</pre>
 *
 * <p>A client holds a connection and threads, and is safe for use by many threads. Create one for
 * the whole process, share it, and close it at shutdown.
 */
public final class FootfallClient implements AutoCloseable {
  private final ClientContext context;

  private FootfallClient(ClientContext context) {
    this.context = context;
  }

  /**
   * Connects to HBase. If {@code footfall.mirror.url} is set, reads by key try that Redis first. It
   * need not be up.
   *
   * @param settings the settings of the HBase client, such as {@code hbase.zookeeper.quorum}, and
   *     of Footfall, such as {@code footfall.namespace}. A key is ignored unless it starts with
   *     {@code hbase.}, {@code zookeeper.}, {@code hadoop.}, {@code dfs.}, {@code fs.} or {@code
   *     footfall.}.
   * @throws dev.footfall.UnavailableException if HBase cannot be reached
   * @throws dev.footfall.FootfallException if a mirror is set, and Jedis is not on the class path
   */
  public static FootfallClient connect(Map<String, String> settings) {
    return new FootfallClient(new ClientContext(new Settings(settings)));
  }

  /**
   * Returns a query for the default view. That is the only stored view if there is just one, and
   * {@code user_profile} otherwise.
   */
  public Profiles profiles() {
    return profiles("");
  }

  /**
   * Returns a query for the view with this name. The name is checked when the query first reads.
   */
  public Profiles profiles(String view) {
    return new Profiles(context, view, List.of(), context.timeout());
  }

  /**
   * Returns a query for the current rows of the keyed table with this name. The name is checked
   * when the query first reads. If pipelines have different tables of one name, write {@code
   * pipeline.table}.
   */
  public KeyedRows table(String name) {
    return new KeyedRows(context, name, context.timeout());
  }

  /** Returns a query for all the stored events of a user, newest first. */
  public Events events(String user) {
    return new Events(
        context,
        new EventQuery(ClientContext.checkKey(user), 0, Long.MAX_VALUE, Set.of(), null),
        context.timeout());
  }

  /**
   * Returns a query for the users who had an event of a type between two dates. The dates are in
   * the pipeline's time zone, and may span up to {@value Users#MOST_DAYS} days.
   *
   * @param type a value of the {@code event_type} column
   * @param first the first date, inclusive
   * @param last the last date, inclusive
   */
  public Users users(String type, LocalDate first, LocalDate last) {
    return new Users(
        context,
        ClientContext.checkKey(type),
        Users.dates(first, last),
        null,
        false,
        context.timeout());
  }

  /** Returns how many rows have come from the Redis mirror, and how many from HBase instead. */
  public MirrorReads mirrorReads() {
    MirrorCounts counts = context.mirror().counts();
    return new MirrorReads(counts.served(), counts.fallbacks());
  }

  /**
   * Stops the client's threads and releases its connection. Its queries cannot be used afterwards.
   */
  @Override
  public void close() {
    context.close();
  }
}
