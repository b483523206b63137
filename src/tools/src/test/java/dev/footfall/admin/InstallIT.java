package dev.footfall.admin;

import static dev.footfall.event.Samples.CITY;
import static dev.footfall.event.Samples.COUNT;
import static dev.footfall.feature.SampleViews.definitions;
import static dev.footfall.feature.SampleViews.profile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.feature.SampleViews;
import dev.footfall.feature.View;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class InstallIT {
  @Test
  void concurrentPipelinesShareAViewButConflictsAndANewerLayoutAreRefused() {
    try (Store store = Store.open(LocalCluster.settings(Service.HBASE))) {
      assertThatThrownBy(() -> store.catalog().views()).hasMessageContaining("Nothing is stored");
      CompletableFuture<Void> other =
          CompletableFuture.runAsync(
              () -> new Installer(store).install(definitions("geo", profile(CITY))));
      new Installer(store).install(definitions("main", profile(COUNT)));
      other.join();

      assertThat(store.catalog().views().get(0).features()).containsExactlyInAnyOrder(COUNT, CITY);
      assertThatThrownBy(() -> new Installer(store).install(definitions("third", profile(CITY))))
          .hasMessageContaining("'geo' already owns base:city");
      View byShop = SampleViews.view("user_profile", List.of("shop"), List.of());
      assertThatThrownBy(() -> new Installer(store).install(definitions("third", byShop)))
          .hasMessageContaining("under the key (user_id STRING)");
      assertThat(store.catalog().pipelines())
          .extracting(StoredPipeline::name)
          .containsExactly("geo", "main");

      store.meta().write("catalog", "layout", 3);
      assertThatThrownBy(() -> new Installer(store).install(definitions("main", profile(COUNT))))
          .hasMessageContaining("Use a newer Footfall");
    }
  }
}
