package dev.footfall.mirror;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.testing.TestRedis;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MirrorCheckIT {
  @Test
  void mistakesStopAStartButAnAbsentServerDoesNot() throws Exception {
    try (TestRedis redis = TestRedis.options().password("right").start()) {
      Settings good =
          new Settings(
              Map.of(
                  "footfall.mirror.url", redis.url(),
                  "footfall.mirror.password", "right",
                  "footfall.mirror.views", "users"));
      check(good, "password", "right");
      assertThatThrownBy(() -> check(good, "views", "users, user"))
          .hasMessageContaining("names user, but the stored views are users");
      assertThatThrownBy(() -> check(good, "url", ""))
          .hasMessageContaining("needs footfall.mirror.url");
      assertThatThrownBy(() -> check(good, "password", "s3cret"))
          .hasMessageContaining("footfall.mirror.password")
          .hasMessageNotContaining("s3cret");
      assertThatThrownBy(() -> check(good, "password", ""))
          .hasMessageContaining("footfall.mirror.password");
      redis.call(at -> at.aclSetUser("reader", "on", ">right", "~*", "+mget", "+info"));
      assertThatThrownBy(() -> check(good, "user", "reader"))
          .hasMessageContaining("does not let the job write");

      redis.kill();
      assertThatCode(() -> check(good, "password", "right")).doesNotThrowAnyException();
    }
  }

  private static void check(Settings settings, String name, String value) {
    MirrorCheck.require(settings.with(Map.of("footfall.mirror." + name, value)), Set.of("users"));
  }
}
