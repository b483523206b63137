package dev.footfall.feast;

import dev.footfall.FootfallException;
import dev.footfall.event.Excerpt;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Writes the files that {@code feast apply} takes. Users' names appear only in ASCII literals. */
public final class FeastRepository {
  public static final String FIRST_LINE =
      "# Written by `footfall feast`. Run that again, and `feast apply`, when the views change.";

  /** A {@code feature_store.yaml} that reads from a local server through the plug-in. */
  public static final String STORE =
      """
      project: footfall
      provider: local
      registry: data/registry.db
      entity_key_serialization_version: 3
      online_store:
        type: footfall.feast.FootfallOnlineStore
        url: http://localhost:8080
        # token: ${FOOTFALL_TOKEN}
      batch_engine: footfall.feast.FootfallEngine
      """;

  private static final String IMPORTS =
      """
      from datetime import timedelta

      from feast import Entity, FeatureService, FeatureView, Field, FileSource
      """;

  private final StringBuilder python = new StringBuilder();
  private final Set<String> variables = new HashSet<>();
  private final Set<String> typeNames = new TreeSet<>();
  private final Map<String, String> entityVariables = new HashMap<>();
  private final Map<String, String> entityTypes = new HashMap<>();

  private FeastRepository() {}

  /** Returns a module with an entity for each key name, and a view and a service for each view. */
  public static String definitions(List<ViewSchema> views) {
    Map<String, List<ValueType>> keys = new LinkedHashMap<>();
    for (ViewSchema view : views) {
      for (Column key : view.keys()) {
        keys.computeIfAbsent(key.name(), unused -> new ArrayList<>()).add(key.type());
      }
    }
    FeastRepository file = new FeastRepository();
    keys.forEach(file::addEntity);
    views.forEach(file::addView);
    return "%s\n\n%sfrom feast.types import %s\n\n%s"
        .formatted(FIRST_LINE, IMPORTS, String.join(", ", file.typeNames), file.python);
  }

  private void addEntity(String name, List<ValueType> columns) {
    String variable = variable(name, "entity");
    String type = type(FeastTypes.ofKey(columns));
    entityVariables.put(name, variable);
    entityTypes.put(name, type);
    python.append(
        "%s = Entity(name=%s, value_type=%s.to_value_type())\n"
            .formatted(variable, literal(name), type));
  }

  /**
   * Feast requires a source, but reads it only for historical features. A TTL of zero is no limit:
   * a row's time is that of its last change, and an old row is as current as a new one.
   */
  private void addView(ViewSchema view) {
    String variable = variable(view.name(), "view");
    python.append(
        """

        %1$s = FeatureView(
            name=%2$s,
            entities=[%3$s],
            schema=[
        %4$s    ],
            source=FileSource(
                name=%2$s,
                path=%5$s,
                timestamp_field="event_timestamp",
            ),
            ttl=timedelta(0),
        )
        %6$s = FeatureService(name=%2$s, features=[%1$s])
        """
            .formatted(
                variable,
                literal(view.name()),
                view.keys().stream()
                    .map(key -> entityVariables.get(key.name()))
                    .collect(Collectors.joining(", ")),
                fields(view),
                literal("data/" + view.name() + ".parquet"),
                variable(view.name(), "service")));
  }

  private String fields(ViewSchema view) {
    StringBuilder fields = new StringBuilder();
    String field = "        Field(name=%s, dtype=%s%s),\n";
    List<String> keys = view.keys().stream().map(Column::name).toList();
    keys.forEach(key -> fields.append(field.formatted(literal(key), entityTypes.get(key), "")));
    FeastNames names = new FeastNames(view.name(), view.features());
    for (Column feature : names.find(names.all())) {
      String name = FeastNames.of(feature.name());
      if (keys.contains(name)) {
        throw new FootfallException(
            "In %s, the feature %s would have the name of a key column in Feast. Rename one."
                .formatted(view.name(), Excerpt.quoted(feature.name())));
      }
      String tags =
          feature.name().equals("stat:" + name)
              ? ""
              : ", tags={\"footfall.qualifier\": " + literal(feature.name()) + "}";
      fields.append(field.formatted(literal(name), type(feature.type()), tags));
    }
    return fields.toString();
  }

  private String type(ValueType type) {
    String expression = FeastTypes.of(type);
    typeNames.addAll(List.of(expression.split("[()]", 0)));
    return expression;
  }

  /** Feast finds objects among a module's variables, so each needs one of its own. */
  private String variable(String name, String kind) {
    String stem =
        name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_").replaceFirst("^(?=\\d)", "_");
    String variable = stem + "_" + kind;
    for (int i = 2; !variables.add(variable); i++) {
      variable = stem + "_" + kind + "_" + i;
    }
    return variable;
  }

  private static String literal(String text) {
    return text.codePoints()
        .mapToObj(FeastRepository::escaped)
        .collect(Collectors.joining("", "\"", "\""));
  }

  private static String escaped(int point) {
    if (point == '"' || point == '\\') {
      return "\\" + (char) point;
    } else if (point >= ' ' && point <= '~') {
      return Character.toString(point);
    }
    return (Character.isBmpCodePoint(point) ? "\\u%04x" : "\\U%08x").formatted(point);
  }
}
