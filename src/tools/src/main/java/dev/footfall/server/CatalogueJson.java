package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.serving.CompiledPipelines;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.profile.ViewSnapshot;
import dev.footfall.time.TimeWindow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the response of {@code /v1/features}. An imported column has no definition, and neither
 * has a feature whose pipeline does not compile in this process.
 */
final class CatalogueJson {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogueJson.class);

  private final Store store;
  private final Map<String, Definitions> byPipeline = new HashMap<>();

  /** If {@code brief}, it compiles nothing and leaves the definitions out. */
  CatalogueJson(Store store, CompiledPipelines compiled, boolean brief) {
    this.store = store;
    for (StoredPipeline pipeline :
        brief ? List.<StoredPipeline>of() : store.catalog().pipelines()) {
      try {
        byPipeline.put(pipeline.name(), compiled.of(pipeline));
      } catch (UnavailableException outage) {
        throw outage;
      } catch (FootfallException notHere) {
        LOG.debug("The definitions of {} are left out", pipeline.name(), notHere);
      }
    }
  }

  JsonNode views(Grant grant) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode views = json.putArray("views");
    store.catalog().views().stream()
        .filter(schema -> grant.includes(schema.name()))
        .forEach(schema -> addView(views.addObject(), schema));
    return json.set("access", grant.json());
  }

  private void addView(ObjectNode json, ViewSchema schema) {
    List<String> key = schema.keys().stream().map(Column::name).toList();
    key.forEach(json.put("name", schema.name()).putArray("key")::add);
    ViewSnapshot snapshot = store.snapshot(schema);
    int user = snapshot.userColumn();
    json.put("user_key", user < 0 ? null : key.get(user));
    ArrayNode features = json.putArray("features");
    for (Column column : snapshot.schema().features()) {
      String owner = snapshot.owner(column.name());
      ObjectNode feature =
          features
              .addObject()
              .put("qualifier", column.name())
              .put("type", column.type().toString())
              .put("pipeline", owner)
              .putNull("sql");
      Definitions definitions = byPipeline.get(owner);
      if (definitions == null) {
        continue;
      }
      for (View view : definitions.views()) {
        if (view.name().equals(schema.name())) {
          view.features().stream()
              .filter(each -> each.qualifier().equals(column.name()))
              .forEach(each -> addDefinition(feature, view, each));
        }
      }
    }
  }

  private static void addDefinition(ObjectNode json, View view, Feature feature) {
    json.put("sql", feature.sql())
        .put("where", view.clauses().where())
        .put("group_by", view.clauses().groupBy());
    view.clauses().lines().forEach(json.putArray("clauses")::add);
    view.windows(feature).stream().map(TimeWindow::readable).forEach(json.putArray("windows")::add);
  }
}
