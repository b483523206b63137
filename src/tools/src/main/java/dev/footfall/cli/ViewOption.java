package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that selects the view on which a command acts. */
final class ViewOption {
  static final String DEFAULT_VIEW = "user_profile";

  @Option(
      names = "--view",
      paramLabel = "VIEW",
      description =
          "The view to use. Default: the only view, or user_profile if there are several.")
  @Nullable String name;

  /** Chooses among the views that are installed in HBase. */
  ViewSchema choose(Store store) {
    return name == null ? store.catalog().defaultView() : store.catalog().view(name);
  }

  /** Chooses among the views of a definitions file. */
  View choose(Definitions definitions) {
    if (name != null) {
      return definitions.view(name);
    }
    List<String> names = definitions.views().stream().map(View::name).toList();
    return definitions.view(defaultOf(names).orElseThrow(() -> noDefault(names)));
  }

  /** Returns the view that is meant if none is named. */
  static Optional<String> defaultOf(List<String> names) {
    return names.size() == 1
        ? Optional.of(names.get(0))
        : Optional.of(DEFAULT_VIEW).filter(usual -> names.isEmpty() || names.contains(usual));
  }

  static FootfallException noDefault(List<String> names) {
    return new FootfallException("Choose a view with --view: " + String.join(", ", names));
  }
}
