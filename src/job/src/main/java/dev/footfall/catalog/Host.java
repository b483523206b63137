package dev.footfall.catalog;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.lifecycle.Publications;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.AdHocDefinitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** The namespace that a catalog shows, and the pipeline whose events its views read. */
final class Host implements AutoCloseable {
  private final Settings settings;
  private final @Nullable String chosen;
  private final ClassLoader userCode;

  // By the text that was compiled, since Flink asks for a table many times in one statement.
  private final Map<String, EventTable> eventTables = new ConcurrentHashMap<>();
  private final Map<String, Definitions> views = new ConcurrentHashMap<>();
  private @Nullable Store store;

  Host(Settings settings, @Nullable String chosen, ClassLoader userCode) {
    this.settings = settings;
    this.chosen = chosen;
    this.userCode = userCode;
  }

  Settings settings() {
    return settings;
  }

  ClassLoader userCode() {
    return userCode;
  }

  synchronized Store store() {
    if (store == null) {
      store = plainly(() -> Store.open(settings));
    }
    return store;
  }

  StoredCatalog catalog() {
    return store().catalog();
  }

  boolean isInstalled() {
    return plainly(() -> catalog().installed());
  }

  /** Empty if no pipeline has run, or several have and none is chosen. */
  Optional<StoredPipeline> find() {
    return plainly(() -> chosen == null ? catalog().usualPipeline() : catalog().pipeline(chosen));
  }

  StoredPipeline pipeline() {
    return find()
        .orElseThrow(
            () ->
                new ValidationException(
                    "There is no pipeline %sto read events from. Start one with `footfall run`; if there are several, name one with `footfall sql --pipeline` or the catalog's option 'pipeline'."
                        .formatted(chosen == null ? "" : "'" + chosen + "' ")));
  }

  EventTable events() {
    return eventTables.computeIfAbsent(
        pipeline().definitions(),
        source -> plainly(() -> new AdHocDefinitions(source).events(userCode)));
  }

  /** The view as the only one of a pipeline, in which it has the table's name. */
  Definitions compile(AdHocView view, String table) {
    String text = text(view, table);
    return views.computeIfAbsent(
        text + view.models(),
        unused ->
            plainly(
                () ->
                    DefinitionCompiler.compileAdHoc(
                        text,
                        userCode,
                        ModelSource.stored(view.models(), catalog().models()::read))));
  }

  /**
   * Compiles a new view, and stores its models: files of the working directory, or else the
   * pipeline's.
   */
  Definitions compileNew(AdHocView view) {
    Map<String, String> ofPipeline = pipeline().outline().models();
    ModelSource models =
        path ->
            ofPipeline.containsKey(path) && !Files.exists(Path.of(path))
                ? ModelSource.stored(ofPipeline, catalog().models()::read).read(path)
                : ModelSource.inFolder(Path.of("")).read(path);
    Definitions definitions =
        plainly(() -> DefinitionCompiler.compileAdHoc(text(view, view.name()), userCode, models));
    definitions.models().values().forEach(catalog().models()::write);
    return definitions;
  }

  private String text(AdHocView view, String table) {
    Map<String, String> functions = new TreeMap<>();
    new StoredFunctions(this)
        .all()
        .forEach((name, function) -> functions.put(name, function.getClassName()));
    return new AdHocDefinitions(pipeline().definitions())
        .withView(
            Publications.pipelineOf(view.name()), table, view.aliases(), view.query(), functions);
  }

  /** The SQL client shows only a failure's innermost cause, so a user's mistake must have none. */
  static <T> T plainly(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception failure) {
      FootfallException ours = ExceptionUtils.throwableOfType(failure, FootfallException.class);
      if (ours != null) {
        throw new ValidationException(ours.getMessage());
      }
      throw ExceptionUtils.asRuntimeException(failure);
    }
  }

  @Override
  public synchronized void close() {
    if (store != null) {
      store.close();
      store = null;
    }
  }
}
