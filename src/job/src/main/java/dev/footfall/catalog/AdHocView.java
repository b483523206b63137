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
 * A view that was created in the catalog. Flink sees it as a view of a hidden table, whose source
 * is our engine.
 *
 * @param columns the names of its columns
 * @param types their types, as Flink spells them
 * @param models the hashes of its models by path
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

  /** Refuses a view that our engine cannot keep. */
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

  /** Empty for the properties of a table. */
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

  /** None if Flink has had to name a column, which the compiler then refuses in its own words. */
  List<String> aliases() {
    return columns.stream().anyMatch(column -> column.startsWith("EXPR$")) ? List.of() : columns;
  }

  /** The view's own text is a comment in Flink's, which is what SHOW CREATE VIEW prints. */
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

  /** The key column or feature that a column of the view is stored as. */
  static Column source(String column, List<Column> stored) {
    return Stream.of(column, Rows.USUAL_PREFIX + column)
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
