package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.feature.ViewSchema;
import dev.footfall.store.MetaTable.Stored;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.TableNotFoundException;

/** What the meta table says of the stored data, so that readers need no definitions file. */
public final class StoredCatalog {
  private static final int LAYOUT = 1;
  private static final String CATALOG = "catalog";
  private static final String VERSION = "layout";
  private static final String CLAIMS = "claims";
  private static final String PIPELINES = "pipelines";
  private static final String EVENT_SCHEMAS = "event-schemas";

  private final MetaTable meta;
  private final String namespace;

  StoredCatalog(MetaTable meta, String namespace) {
    this.meta = meta;
    this.namespace = namespace;
  }

  /** Each stored view, with the features of all the pipelines that write to it. */
  public List<ViewSchema> views() {
    requireInstalled();
    return claims().views();
  }

  public List<StoredPipeline> pipelines() {
    if (!installed()) {
      return List.of();
    }
    return meta.readRow(PIPELINES, StoredPipeline.class).values().stream()
        .map(Stored::value)
        .toList();
  }

  EventSchema eventSchema(long id) {
    String name = HexFormat.of().toHexDigits(id);
    return meta.read(EVENT_SCHEMAS, name, EventSchema.class)
        .orElseThrow(
            () ->
                new FootfallException(
                    "The meta table lacks the event schema "
                        + name
                        + ". Run the definitions that stored these events to record it again."))
        .value();
  }

  void requireInstalled() {
    if (!installed()) {
      throw new FootfallException(
          "Nothing is stored in the HBase namespace '"
              + namespace
              + "' yet. Start a pipeline with `footfall run`, or set footfall.namespace.");
    }
  }

  /** Whether a pipeline has been installed. A layout newer than this code's is refused. */
  boolean installed() {
    int layout;
    try {
      layout = meta.read(CATALOG, VERSION, Integer.class).map(Stored::value).orElse(0);
    } catch (FootfallException e) {
      if (Replies.has(e, TableNotFoundException.class)) {
        return false;
      }
      throw e;
    }
    if (layout > LAYOUT) {
      throw new FootfallException(
          String.format(
              "The tables in the HBase namespace '%s' have layout %s, and this Footfall knows"
                  + " layouts up to %s. Use a newer Footfall.",
              namespace, layout, LAYOUT));
    }
    return layout > 0;
  }

  /** Refuses what {@link #record} would refuse, and changes nothing. */
  void check(Definitions definitions, Set<String> withoutTable) {
    if (installed()) {
      claims().with(definitions.pipeline(), schemas(definitions), withoutTable);
    }
  }

  void record(Definitions definitions, Set<String> withoutTable) {
    meta.replace(CATALOG, VERSION, null, LAYOUT);
    requireInstalled();
    Stored<Claims> before;
    Claims after;
    do {
      before = meta.read(CATALOG, CLAIMS, Claims.class).orElse(null);
      Claims claims = before == null ? Claims.NONE : before.value();
      after = claims.with(definitions.pipeline(), schemas(definitions), withoutTable);
    } while (!meta.replace(CATALOG, CLAIMS, before, after));

    EventSchema events = EventSchema.of(definitions.events());
    meta.write(EVENT_SCHEMAS, HexFormat.of().toHexDigits(events.id()), events);
    String name = definitions.pipeline();
    String zone = definitions.events().zone().getId();
    meta.write(
        PIPELINES, name, new StoredPipeline(name, events.topic(), zone, definitions.source()));
  }

  private Claims claims() {
    return meta.read(CATALOG, CLAIMS, Claims.class).map(Stored::value).orElse(Claims.NONE);
  }

  private static List<ViewSchema> schemas(Definitions definitions) {
    return definitions.views().stream().map(View::schema).toList();
  }
}
