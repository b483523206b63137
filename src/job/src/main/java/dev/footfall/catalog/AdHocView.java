package dev.footfall.catalog;

import dev.footfall.feature.Definitions;
import dev.footfall.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/**
 * A view that a user has created in the catalog with {@code CREATE VIEW}. Footfall's engine must
 * run its query, not Flink's planner. The catalog therefore presents it to Flink as a view over a
 * hidden table, {@code <name>$live}, whose source is a {@link LiveView}.
 *
 * @param columns the names of the view's columns
 * @param types the types of those columns, in Flink's SQL syntax
 * @param models the hash of each model that the view uses, by the model's path
 */
record AdHocView(
    String name,
    String query,
    List<String> columns,
    List<String> types,
    Map<String, String> models,
    String comment) {
  static final String LIVE = "$live";

  private static final String QUERY = "view.query";
  private static final String COMMENT = "view.comment";
  private static final String COLUMN = "view.column.";
  private static final String MODEL = "view.model.";
  private static final String TYPE = "view.type.";

  /** Compiles a new view and stores its models. Throws if Footfall's engine cannot run the view. */
  static AdHocView create(String name, ResolvedCatalogView created, Host host) {
    List<String> columns = created.getResolvedSchema().getColumnNames();
    String comment = Objects.requireNonNullElse(created.getComment(), "");
    AdHocView untyped =
        new AdHocView(name, created.getOriginalQuery(), columns, List.of(), Map.of(), comment);
    if (!name.matches("\\w[\\w.-]{0,89}")) {
      throw new ValidationException(
          "Name a view with up to 90 ASCII letters, digits, '_', '.' and '-'.");
    }
    try {
      Definitions definitions = host.compileNew(untyped);
      List<Column> stored = Rows.columns(definitions.views().get(0).schema());
      List<String> types =
          columns.stream().map(column -> source(column, stored).type().toString()).toList();
      return new AdHocView(
          name, untyped.query(), columns, types, definitions.manifest().models(), comment);
    } catch (ValidationException refusal) {
      throw new ValidationException(
          refusal.getMessage()
              + "\nA view in this catalog is kept by Footfall's engine. For Flink's own, write CREATE TEMPORARY VIEW.");
    }
  }

  /** Reads a view from its stored properties. Returns empty if they describe a table instead. */
  static Optional<AdHocView> read(String name, Map<String, String> properties) {
    return Optional.ofNullable(properties.get(QUERY))
        .map(
            query ->
                new AdHocView(
                    name,
                    query,
                    list(properties, COLUMN),
                    list(properties, TYPE),
                    models(properties),
                    properties.getOrDefault(COMMENT, "")));
  }

  Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(Map.of(QUERY, query, COMMENT, comment));
    for (int i = 0; i < columns.size(); i++) {
      properties.put(COLUMN + i, columns.get(i));
      properties.put(TYPE + i, types.get(i));
    }
    models.forEach((path, hash) -> properties.put(MODEL + path, hash));
    return properties;
  }

  /**
   * Returns the column names to give to the compiler. Returns none if Flink had to generate a name,
   * so that the compiler sees the unnamed column and reports it with its own message.
   */
  List<String> aliases() {
    return columns.stream().anyMatch(column -> column.startsWith("EXPR$")) ? List.of() : columns;
  }

  /**
   * Returns the view that Flink plans, which selects from the hidden table. The user's query is
   * included as a comment, because this is the text that {@code SHOW CREATE VIEW} prints.
   */
  CatalogView forFlink(String catalog) {
    String expanded =
        "%s\nSELECT * FROM %s"
            .formatted(
                query.lines().map(line -> "-- " + line).collect(Collectors.joining("\n")),
                ObjectIdentifier.of(catalog, FootfallCatalog.DATABASE, name + LIVE)
                    .asSerializableString());
    Schema.Builder schema = Schema.newBuilder();
    for (int i = 0; i < columns.size(); i++) {
      schema.column(columns.get(i), types.get(i));
    }
    return CatalogView.of(
        schema.build(), comment.isEmpty() ? null : comment, query, expanded, Map.of());
  }

  /** Finds the stored key column or feature that corresponds to a column of the view. */
  static Column source(String column, List<Column> stored) {
    return Stream.of(column, Rows.DEFAULT_PREFIX + column)
        .flatMap(name -> stored.stream().filter(candidate -> candidate.name().equals(name)))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> list(Map<String, String> properties, String prefix) {
    return IntStream.iterate(0, i -> properties.containsKey(prefix + i), i -> i + 1)
        .mapToObj(i -> properties.getOrDefault(prefix + i, ""))
        .toList();
  }

  private static Map<String, String> models(Map<String, String> properties) {
    return properties.entrySet().stream()
        .filter(property -> property.getKey().startsWith(MODEL))
        .collect(
            Collectors.toMap(
                property -> property.getKey().substring(MODEL.length()), Map.Entry::getValue));
  }
}
