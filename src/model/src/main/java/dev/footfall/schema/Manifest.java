package dev.footfall.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes the state that a definitions file produces. It is stored with that state, so that an
 * upgrade can compare old and new definitions without compiling the old file again.
 *
 * @param definitions the file's text
 * @param models the hashes of the file's models by path
 * @param names the pipeline's state names, or {@link StateNames#NONE} if the manifest was stored in
 *     format 1
 */
public record Manifest(
    String pipeline,
    List<Table> tables,
    String zone,
    List<ViewManifest> views,
    String definitions,
    Map<String, String> models,
    StateNames names,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<RequestViewManifest> requestViews) {

  /** Describes definitions that have no request view. */
  public Manifest(
      String pipeline,
      List<Table> tables,
      String zone,
      List<ViewManifest> views,
      String definitions,
      Map<String, String> models,
      StateNames names) {
    this(pipeline, tables, zone, views, definitions, models, names, List.of());
  }

  /**
   * Reads the JSON of any format. Format 1 has one topic, does not name its table, and may lack the
   * models.
   */
  @JsonCreator
  static Manifest fromJson(
      @JsonProperty("pipeline") String pipeline,
      @JsonProperty("tables") @Nullable List<Table> tables,
      @JsonProperty("topic") String topic,
      @JsonProperty("zone") String zone,
      @JsonProperty("views") List<ViewManifest> views,
      @JsonProperty("definitions") String definitions,
      @JsonProperty("models") @Nullable Map<String, String> models,
      @JsonProperty("names") @Nullable StateNames names,
      @JsonProperty("requestViews") @Nullable List<RequestViewManifest> requestViews) {
    return new Manifest(
        pipeline,
        tables == null ? List.of(new Table(0, "", topic)) : tables,
        zone,
        views,
        definitions,
        Objects.requireNonNullElse(models, Map.of()),
        Objects.requireNonNullElse(names, StateNames.NONE),
        Objects.requireNonNullElse(requestViews, List.of()));
  }

  /**
   * One event table.
   *
   * @param id stays the same when the table is renamed or moves to another topic, and is never
   *     given to another table of the pipeline
   * @param key its {@link EventTable#keyIdentifier}
   */
  public record Table(
      int id, String name, String topic, @JsonInclude(JsonInclude.Include.NON_EMPTY) String key) {
    @JsonCreator
    public Table {
      key = Objects.requireNonNullElse(key, "");
    }

    /** Describes a table that has no primary key. */
    public Table(int id, String name, String topic) {
      this(id, name, topic, "");
    }
  }

  /**
   * One view.
   *
   * @param key the canonical texts of its first branch's key columns
   * @param otherKeys the same for the branches whose keys differ from that
   * @param terms the fingerprints of each measure's terms. A measure is left out if it has one
   *     term, with its own fingerprint.
   */
  public record ViewManifest(
      String name,
      List<String> key,
      List<List<String>> otherKeys,
      List<FeatureManifest> features,
      Map<String, List<String>> terms) {
    @JsonCreator
    public ViewManifest {
      otherKeys = Objects.requireNonNullElse(otherKeys, List.of());
      terms = Objects.requireNonNullElse(terms, Map.of());
    }

    /** Describes a view of one branch. */
    public ViewManifest(String name, List<String> key, List<FeatureManifest> features) {
      this(name, key, List.of(), features, Map.of());
    }

    public Set<String> measures() {
      return features.stream()
          .flatMap(feature -> feature.measures().stream())
          .collect(Collectors.toSet());
    }

    /**
     * Returns the fingerprints of the terms whose events the measure's state counts. A measure that
     * the view lacks has none.
     */
    public List<String> termsOf(String measure) {
      return measures().contains(measure)
          ? terms.getOrDefault(measure, List.of(measure))
          : List.of();
    }

    /** Whether some branch of each view has the same key, so that both can write the same rows. */
    public boolean sharesKey(ViewManifest other) {
      return keys().anyMatch(one -> other.keys().anyMatch(one::equals));
    }

    private Stream<List<String>> keys() {
      return Stream.concat(Stream.of(key), otherKeys.stream());
    }
  }

  /** One feature, with the fingerprints of the measures that it reads. */
  public record FeatureManifest(String qualifier, String fingerprint, List<String> measures) {}

  /** One request view. Its fingerprint changes when its columns or their meaning do. */
  public record RequestViewManifest(String name, String fingerprint) {
    /**
     * Returns the message for someone who has named a request view where a stored view is needed.
     */
    public static String notStored(String name) {
      return "%s is a request view, which is computed when asked and has no stored rows. Ask it with `footfall request` or POST /v1/requests/%1$s, or compute it for past times with `footfall training-set`."
          .formatted(name);
    }
  }

  public Optional<ViewManifest> view(String name) {
    return views.stream().filter(view -> view.name().equals(name)).findFirst();
  }

  public Optional<RequestViewManifest> requestView(String name) {
    return requestViews.stream().filter(view -> view.name().equals(name)).findFirst();
  }

  public Optional<Table> table(int id) {
    return tables.stream().filter(table -> table.id() == id).findFirst();
  }

  /** Returns the table that reads the same topics as this one, or else has its name. */
  public Optional<Table> tableLike(EventTable other) {
    return tables.stream()
        .filter(table -> table.topic().equals(other.topic()))
        .findFirst()
        .or(() -> tables.stream().filter(table -> table.name().equals(other.name())).findFirst());
  }

  public List<String> topics() {
    return tables.stream().map(Table::topic).toList();
  }

  /** Returns the fingerprints of a view's measures, or an empty set if there is no such view. */
  public Set<String> measures(String view) {
    return view(view).map(ViewManifest::measures).orElse(Set.of());
  }

  public Manifest with(List<Table> otherTables, StateNames otherNames) {
    return new Manifest(
        pipeline, otherTables, zone, views, definitions, models, otherNames, requestViews);
  }
}
