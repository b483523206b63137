package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.MetaTable.Stored;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the streams of a namespace and the histories of its pipelines, in the meta
 * table. See {@link StoredStream} and {@link History} for these terms.
 */
public final class Histories {
  private static final String STREAMS = "streams";
  private static final String HISTORIES = "histories";
  private static final String CUT_OVERS = "cut-overs";

  private final MetaTable meta;
  private final StoredCatalog catalog;

  /** How layout 1 records a topic's backfill. */
  private record CutOver(long instant, boolean loaded) {}

  Histories(MetaTable meta, StoredCatalog catalog) {
    this.meta = meta;
    this.catalog = catalog;
  }

  /**
   * Returns the table's history. If its pipeline last ran under layout 1, that is all the stored
   * events of its topic.
   */
  public History of(TableKey key) {
    return recorded(key)
        .or(() -> underLayout1(key).map(stored -> ofLayout1(stored, null)))
        .orElseGet(() -> History.empty(key));
  }

  /** Returns the history of each table that the pipeline has installed. */
  public List<History> of(String pipeline) {
    return catalog.manifest(pipeline).stream()
        .flatMap(manifest -> manifest.tables().stream())
        .map(table -> of(new TableKey(pipeline, table.id())))
        .toList();
  }

  /**
   * Returns the history that a pipeline has for a table like this one. It is empty if it has no
   * such table.
   */
  public History of(String pipeline, EventTable table) {
    return catalog
        .manifest(pipeline)
        .flatMap(manifest -> manifest.tableLike(table))
        .map(own -> of(new TableKey(pipeline, own.id())))
        .orElseGet(() -> History.empty(new TableKey(pipeline, -1)));
  }

  /**
   * Returns the pipeline of a table with no recorded history, if that pipeline has stored events
   * under layout 1.
   */
  public Optional<StoredPipeline> underLayout1(TableKey key) {
    return catalog
        .pipeline(key.pipeline())
        .filter(stored -> stored.guest() == null && key.table() == 0);
  }

  public Optional<History> recorded(TableKey key) {
    return catalog.installed()
        ? meta.value(HISTORIES, key.qualifier(), History.class)
        : Optional.empty();
  }

  /**
   * Returns the histories of all pipelines, including those kept from a pipeline's earlier topics.
   */
  public List<History> recorded() {
    return meta.values(HISTORIES, History.class);
  }

  /**
   * Builds the history of a pipeline that last ran under layout 1, and so has none recorded.
   *
   * @param rules how the pipeline's event table parsed records, if that is known
   */
  public History ofLayout1(StoredPipeline pipeline, @Nullable ParsingRules rules) {
    String topic =
        pipeline
            .manifest()
            .topics()
            .get(0); // In layout 1, all pipelines of a topic wrote to the same rows.
    List<StoredPipeline> writers =
        catalog.pipelines().stream()
            .filter(each -> each.manifest().topics().contains(topic))
            .toList();
    long since =
        writers.stream().mapToLong(StoredPipeline::since).reduce(pipeline.since(), Math::min);
    History history =
        History.ofLayout1(StoredStream.ofLayout1(pipeline.name(), topic, rules), since);
    Map<Integer, Long> first = new TreeMap<>();
    writers.forEach(
        writer ->
            catalog
                .firstOffsets(writer.name())
                .forEach((partition, offset) -> first.merge(partition, offset, Math::min)));
    if (Offsets.exceeds(first, Map.of())) {
      history =
          history.with(new Gap(history.origin(), first, Gap.BEGINNING, since, Long.MIN_VALUE));
    }
    return layout1Load(topic, rules, since).map(history::with).orElse(history);
  }

  public void record(History history) {
    meta.write(HISTORIES, history.key().qualifier(), history);
  }

  /**
   * Keeps the history of a pipeline that starts from scratch on another topic, in case the pipeline
   * returns to the old topic.
   */
  public void setAside(History history) {
    meta.write(
        HISTORIES,
        history.key().qualifier() + " " + history.current().orElseThrow().topic(),
        history);
  }

  /** Changes a recorded history by compare-and-set. Does nothing if the table has none. */
  public void change(TableKey key, UnaryOperator<History> change) {
    Optional<Stored<History>> before;
    do {
      before = meta.read(HISTORIES, key.qualifier(), History.class);
    } while (before.isPresent()
        && !meta.replace(
            HISTORIES, key.qualifier(), before.get(), change.apply(before.get().value())));
  }

  /** Records a new stream under the next free number. */
  public StoredStream open(StoredStream stream) {
    while (true) {
      int number = streams().stream().mapToInt(StoredStream::id).max().orElse(0) + 1;
      if (number > StoredStream.MAX_ID) {
        throw new FootfallException(
            "The namespace has had "
                + StoredStream.MAX_ID
                + " backfills and changes of event tables, which is the most. Use another footfall.namespace.");
      }
      if (meta.replace(STREAMS, Integer.toString(number), null, stream.numbered(number))) {
        return stream.numbered(number);
      }
    }
  }

  /** Records that HBase has all of a backfill's rows. */
  public void finish(StoredStream stream, long first, long last) {
    StoredStream.Load load = Objects.requireNonNull(stream.load());
    meta.write(
        STREAMS,
        Integer.toString(stream.id()),
        new StoredStream(
            stream.id(),
            stream.pipeline(),
            stream.topic(),
            stream.origin(),
            stream.parsingRules(),
            stream.knownLoads(),
            new StoredStream.Load(load.source(), load.cutOver(), first, last, load.at(), true)));
  }

  /** The finished backfills that were made for any of a subscription's topics, oldest first. */
  public List<StoredStream> loads(String subscription) {
    if (!catalog.installed()) {
      return List.of();
    }
    return Stream.concat(
            meta.readRow(CUT_OVERS, CutOver.class).keySet().stream()
                .flatMap(topic -> layout1Load(topic, null, readSince(topic)).stream()),
            streams().stream().filter(StoredStream::finishedLoad))
        .filter(stream -> Subscription.overlap(stream.topic(), subscription))
        .toList();
  }

  private long readSince(String topic) {
    return catalog.pipelines().stream()
        .filter(pipeline -> pipeline.manifest().topics().contains(topic))
        .mapToLong(StoredPipeline::since)
        .min()
        .orElseGet(System::currentTimeMillis);
  }

  public List<StoredStream> streams() {
    return meta.values(STREAMS, StoredStream.class).stream()
        .sorted(Comparator.comparingInt(StoredStream::id))
        .toList();
  }

  private Optional<StoredStream> layout1Load(String topic, @Nullable ParsingRules rules, long at) {
    return meta.value(CUT_OVERS, topic, CutOver.class)
        .filter(CutOver::loaded)
        .map(
            cutOver ->
                StoredStream.ofLayout1Load(
                    topic, rules, StoredStream.Load.ofLayout1(cutOver.instant(), at)));
  }
}
