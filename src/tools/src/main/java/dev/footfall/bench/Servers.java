package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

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
    return feed(text -> text, records, (publishers, record) -> send(publishers.get(0), record));
  }

  /** Like {@link #feed}, but the topic's format is Avro. */
  Feed avroFeed(Stream<RawRecord> records) {
    return feed(
        text -> text.replace("'json'", "'avro'"),
        records,
        (publishers, record) -> send(publishers.get(0), record.asTextRow()));
  }

  /**
   * Like {@link #feed}, but page views, purchases and the other events each have a topic and a
   * table, and the view reads their union.
   */
  Feed unionFeed(Stream<RawRecord> records) {
    return feed(
        Servers::withThreeTables,
        records,
        (publishers, record) -> {
          int table =
              switch (Workload.type(record)) {
                case "pv" -> 0;
                case "buy" -> 1;
                default -> 2;
              };
          send(publishers.get(table), record);
        });
  }

  /** Creates a topic that holds a {@link ChangeLog} of about this many changes. */
  Feed changeFeed(int changes) {
    Definitions definitions = compile(ChangeLog::keyed);
    ExpectedValues expected = new ExpectedValues();
    AtomicLong written = new AtomicLong();
    fill(
        definitions.onlyTable(), send -> written.set(new ChangeLog(expected, send).write(changes)));
    return new Feed(definitions, written.get(), expected);
  }

  /** Publishes a catalogue. Every event that is published afterwards is sure to see it. */
  Catalogue catalogue(int products, Duration repricing) throws InterruptedException {
    Catalogue catalogue = new Catalogue(prefix + names++, products, repricing);
    fill(compile(text -> Feed.joined(text, catalogue)).table("product"), catalogue::forEachVersion);
    Thread.sleep(5_000);
    return catalogue;
  }

  /** Creates a keyed table's topic, and publishes the keys and values as they are given. */
  private void fill(EventTable table, Consumer<BiConsumer<String, @Nullable String>> records) {
    create(table);
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    StringSerializer text = new StringSerializer();
    try (Producer<String, String> producer =
        new KafkaProducer<>(Publisher.properties(settings), text, text)) {
      records.accept(
          (key, value) -> {
            var unused =
                producer.send(
                    new ProducerRecord<>(table.topic(), key, value),
                    (ack, error) -> failure.compareAndSet(null, error));
          });
    }
    Exception error = failure.get();
    if (error != null) {
      throw new FootfallException("Cannot publish to " + table.topic() + ": " + error, error);
    }
  }

  private Definitions compile(UnaryOperator<String> edit) {
    String text = edit.apply(resource("features.sql")).replace("${topic}", prefix + names++);
    return DefinitionCompiler.compile(text, "features.sql", getClass().getClassLoader());
  }

  private void create(EventTable table) {
    try (Topics admin = new Topics(settings)) {
      admin.ensure(table);
    }
    topics.addAll(List.of(table.topic(), Topics.deadLetters(table)));
  }

  private static String withThreeTables(String text) {
    int view = text.indexOf("CREATE VIEW");
    String table = text.substring(text.indexOf("CREATE TABLE"), view);
    StringBuilder tables = new StringBuilder();
    for (String name : List.of("page_views", "purchases", "other_events")) {
      tables.append(table.replace("behavior", name).replace("${topic}", "${topic}_" + name));
    }
    return text.replace(table, tables + resource("union.sql"));
  }

  private Feed feed(
      UnaryOperator<String> edit,
      Stream<RawRecord> records,
      BiConsumer<List<Publisher>, RawRecord> route) {
    Definitions definitions = compile(edit);
    List<Publisher> publishers = new ArrayList<>();
    ExpectedValues expected = new ExpectedValues();
    AtomicLong events = new AtomicLong();
    try {
      for (EventTable table : definitions.tables()) {
        create(table);
        publishers.add(new Publisher(table, settings, getClass().getClassLoader()));
      }
      records.forEach(
          record -> {
            expected.add(record);
            route.accept(publishers, record);
            events.incrementAndGet();
          });
      publishers.forEach(Publisher::flush);
    } finally {
      publishers.forEach(Publisher::close);
    }
    return new Feed(definitions, events.get(), expected);
  }

  private static void send(Publisher publisher, RawRecord record) {
    publisher.send(Workload.user(record), record);
  }

  /** Publishes records to an existing topic, and returns their number. */
  long publish(Definitions definitions, Stream<RawRecord> records) {
    AtomicLong events = new AtomicLong();
    try (Publisher publisher = publisher(definitions)) {
      records.forEach(
          record -> {
            send(publisher, record);
            events.incrementAndGet();
          });
      publisher.flush();
    }
    return events.get();
  }

  Publisher publisher(Definitions definitions) {
    return new Publisher(definitions.tables().get(0), settings, getClass().getClassLoader());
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
