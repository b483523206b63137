package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.kafka.clients.admin.Admin;

/**
 * Creates the Kafka topics and HBase tables of one benchmark run, and removes them when it is
 * closed.
 */
final class Servers implements AutoCloseable {
  private final String prefix = "bench_" + Long.toString(System.currentTimeMillis(), 36) + "_";
  private final Settings settings;
  private final AsyncConnection hbase;
  private final List<String> topics = new ArrayList<>();
  private final List<String> namespaces = new ArrayList<>();
  private int names;

  Servers(Settings settings) {
    this.settings = settings;
    Configuration configuration = HBaseConfiguration.create();
    settings.under("hbase.").forEach(configuration::set);
    hbase = ConnectionFactory.createAsyncConnection(configuration).join();
  }

  static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(Servers.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Settings settings() {
    return settings;
  }

  AsyncConnection hbase() {
    return hbase;
  }

  /** Creates a topic and publishes the records to it. */
  Feed feed(Stream<RawRecord> records) {
    String text = resource("features.sql").replace("${topic}", prefix + names++);
    Definitions definitions =
        DefinitionCompiler.compile(text, "features.sql", getClass().getClassLoader());
    try (Topics admin = new Topics(settings)) {
      admin.ensure(definitions.onlyTable());
    }
    topics.add(definitions.onlyTable().topic());
    topics.add(Topics.deadLetters(definitions.onlyTable()));
    ExpectedValues expected = new ExpectedValues();
    return new Feed(definitions, publish(definitions, records.peek(expected::add)), expected);
  }

  /** Publishes records to an existing topic, and returns their number. */
  long publish(Definitions definitions, Stream<RawRecord> records) {
    AtomicLong events = new AtomicLong();
    try (Publisher publisher = publisher(definitions)) {
      records.forEach(
          record -> {
            publisher.send(Workload.user(record), record);
            events.incrementAndGet();
          });
      publisher.flush();
    }
    return events.get();
  }

  Publisher publisher(Definitions definitions) {
    return new Publisher(definitions.onlyTable(), settings, getClass().getClassLoader());
  }

  /**
   * Creates empty tables, and returns settings that name them. The earlier tables are dropped
   * first, so that their compactions cannot disturb the next measurement.
   */
  Settings freshTables(Definitions definitions) {
    dropTables();
    String namespace = prefix + names++;
    Settings fresh = settings.with(Map.of(StoreSettings.NAMESPACE.key(), namespace));
    try (Store store = Store.open(fresh)) {
      new Preparation(store, StartOptions.DEFAULT).prepare(definitions, Optional.empty());
    }
    namespaces.add(namespace);
    return fresh;
  }

  /** Flushes and compacts the tables, and waits until HBase has finished. */
  void settleTables() throws InterruptedException {
    AsyncAdmin admin = hbase.getAdmin();
    for (String namespace : namespaces) {
      for (TableName table : admin.listTableNamesByNamespace(namespace).join()) {
        admin.flush(table).join();
        admin.majorCompact(table).join();
        do {
          Thread.sleep(1_000);
        } while (admin.getCompactionState(table).join() != CompactionState.NONE);
      }
    }
  }

  void dropTables() {
    AsyncAdmin admin = hbase.getAdmin();
    for (String namespace : namespaces) {
      admin.listTableNamesByNamespace(namespace).join().stream()
          .map(table -> admin.disableTable(table).thenCompose(unused -> admin.deleteTable(table)))
          .toList()
          .forEach(dropped -> dropped.join());
      admin.deleteNamespace(namespace).join();
    }
    namespaces.clear();
  }

  @Override
  public void close() throws IOException {
    try (hbase;
        Admin admin = Admin.create(settings.kafka())) {
      admin.deleteTopics(topics).all().toCompletionStage().toCompletableFuture().join();
      dropTables();
    }
  }
}
