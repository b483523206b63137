package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that select the pipeline on which a command acts. */
final class PipelineOption {
  private static final String DEFAULT_PIPELINE = "main";

  @Option(
      names = "--pipeline",
      paramLabel = "NAME",
      description =
          "The pipeline to use. Default: the only pipeline, or main if there are several.")
  @Nullable String name;

  @Option(
      names = "--sql",
      paramLabel = "FILE",
      description = "Use the pipeline that this definitions file names.")
  @Nullable Path sql;

  String choose(Store store) {
    if (name != null || sql != null) {
      return sql == null ? Objects.requireNonNull(name) : named(DefinitionCompiler.compile(sql));
    }
    List<String> known = store.catalog().pipelines().stream().map(StoredPipeline::name).toList();
    if (known.isEmpty()) {
      return DEFAULT_PIPELINE;
    }
    return store
        .catalog()
        .defaultPipeline()
        .map(StoredPipeline::name)
        .orElseThrow(
            () ->
                new FootfallException(
                    "Choose a pipeline with --pipeline: " + String.join(", ", known)));
  }

  private String named(Definitions definitions) {
    if (name != null && !name.equals(definitions.pipeline())) {
      throw new FootfallException(
          "--pipeline says '%s', but %s says '%s'. Give one of the two."
              .formatted(name, sql, definitions.pipeline()));
    }
    return definitions.pipeline();
  }
}
