package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.ImportMark;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Service;
import dev.footfall.mirror.admin.MirrorRemoval;
import dev.footfall.mirror.admin.MirrorState;
import dev.footfall.store.Store;
import dev.footfall.store.meta.MirroredView;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mirror",
    description =
        "List the views that are mirrored in Redis, have one copied again, or remove one.",
    footer = {"%nExamples:", "  footfall mirror", "  footfall mirror --drop user_profile"})
final class MirrorCommand extends Subcommand implements Callable<Integer> {

  @Option(
      names = "--recopy",
      paramLabel = "VIEW",
      description =
          "Distrust what Redis holds of this view, and have the job copy it again. Use it after you have changed or restored the view's table yourself.")
  @Nullable String recopied;

  @Option(
      names = "--drop",
      paramLabel = "VIEW",
      description = "Delete this view's keys from Redis. No running job may still mirror it.")
  @Nullable String dropped;

  @Option(
      names = "--gone",
      description = "With --drop: that Redis no longer exists, so only forget it.")
  boolean gone;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if ((recopied != null && dropped != null) || (gone && dropped == null)) {
      throw usageError("Give either --recopy or --drop. --gone goes with --drop.");
    }
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      store.catalog().requireInstalled();
      if (recopied != null) {
        recopy(store, find(store, recopied).view());
      } else if (dropped != null) {
        drop(store, find(store, dropped));
      } else {
        list(MirrorState.all(store));
      }
    }
    return 0;
  }

  private void list(List<MirrorState> states) {
    states.forEach(state -> out().println(Listing.text(state.describe())));
    if (states.isEmpty()) {
      err().println("No view is mirrored. Start the job with footfall.mirror.views.");
    }
  }

  private void recopy(Store store, String view) {
    store.catalog().mirrors().update(view, MirroredView::invalidated);
    // This replaces the marks of interrupted imports, and waits until every reader knows.
    ImportMark.set(store, view).clear();
    err().println("HBase answers for each row of " + view + " until the job has copied it again.");
  }

  private void drop(Store store, MirroredView mirror) throws Exception {
    requireUnwritten(mirror);
    if (gone) {
      store.catalog().mirrors().remove(mirror.view());
      err().println("Forgot the mirror of " + mirror.view() + ". `erase` no longer looks there.");
    } else {
      new MirrorRemoval(store).drop(mirror);
      err().println("Removed " + mirror.view() + " from Redis. Delete its older dumps yourself.");
    }
  }

  private void requireUnwritten(MirroredView mirror) throws Exception {
    for (String pipeline : mirror.pipelines()) {
      Settings settings = cluster.connect(Service.JOBMANAGER);
      try (FlinkCluster flink = new FlinkCluster(settings)) {
        if (flink.find(FootfallJob.name(pipeline)).isPresent()) {
          throw new FootfallException(
              "The job of the pipeline '%s' mirrors %s. Take the view out of footfall.mirror.views, and restart the job first."
                  .formatted(pipeline, mirror.view()));
        }
      }
    }
  }

  private static MirroredView find(Store store, String view) {
    List<MirroredView> all = store.catalog().mirrors().all();
    return all.stream()
        .filter(mirror -> mirror.view().equals(view))
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "The view '%s' has no mirror. These have one: %s"
                        .formatted(view, all.stream().map(MirroredView::view).toList())));
  }
}
