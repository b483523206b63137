package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.feast.FeastRepository;
import dev.footfall.feature.View;
import dev.footfall.local.Service;
import dev.footfall.schema.ViewSchema;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "feast",
    description =
        "Write the entities, feature views and feature services that Feast needs to read the views.",
    footer = {
      "%nExamples:",
      "  footfall feast --sql features.sql --output feature_repo",
      "  footfall feast --config prod.yaml > footfall_views.py"
    })
final class FeastCommand extends Subcommand implements Runnable {
  private static final String MODULE = "footfall_views.py";
  private static final String STORE = "feature_store.yaml";

  @Option(
      names = "--sql",
      paramLabel = "FILE",
      description =
          "The definitions file. Default: the stored views, with the features of every pipeline and import.")
  @Nullable Path sql;

  @Option(
      names = "--output",
      paramLabel = "FOLDER",
      description =
          "A Feast repository, in which to write "
              + MODULE
              + ", and "
              + STORE
              + " if it has none. Default: print the Python.")
  @Nullable Path output;

  @Mixin ClusterOptions cluster;

  @Override
  public void run() {
    String python = FeastRepository.definitions(views());
    if (output == null || output.toString().equals("-")) {
      out().print(python);
      out().flush();
      return;
    }
    try {
      write(output, python);
    } catch (IOException e) {
      throw new FootfallException("Cannot write in the folder " + output + ": " + e, e);
    }
  }

  private List<ViewSchema> views() {
    if (sql != null) {
      return DefinitionCompiler.compile(sql).views().stream().map(View::schema).toList();
    }
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      List<ViewSchema> views = store.catalog().views();
      if (views.isEmpty()) {
        throw new FootfallException("No view is stored. Name a definitions file with --sql.");
      }
      return views;
    }
  }

  private void write(Path folder, String python) throws IOException {
    Path module = Files.createDirectories(folder).resolve(MODULE);
    if (Files.exists(module)
        && !Files.readString(module, StandardCharsets.ISO_8859_1)
            .startsWith(FeastRepository.FIRST_LINE)) {
      throw new FootfallException(
          module
              + " exists, and this command did not write it. Move it, or choose another folder.");
    }
    Files.writeString(module, python);
    err().println("Wrote " + module + ".");
    Path store = folder.resolve(STORE);
    if (!Files.exists(store, LinkOption.NOFOLLOW_LINKS)) {
      Files.writeString(store, FeastRepository.STORE);
      err().println("Wrote " + store + ". Put the address of `footfall serve` in it.");
    }
    err().println("Next: run `feast apply` in that folder.");
  }
}
