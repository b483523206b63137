@NullMarked
package dev.footfall.pipeline.user;

import org.jspecify.annotations.NullMarked;
