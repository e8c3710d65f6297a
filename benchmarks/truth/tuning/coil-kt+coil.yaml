repository: coil-kt/coil
old: 88e159cb8cce5a3896e97be5292d6fd16738c9f3
latest: a42b7709600630cd2bed73517832442b98d4d7b5
memories:
- title: The library supports Android API 21
  body: Guard newer platform calls with an SDK_INT check.
  kind: convention
  anchors:
  - gradle.properties#minSdk
  still_true: false
  reason: The minimum is now 23.
- title: OkHttp stays on version 4
  body: The network module must not force OkHttp 5 on apps, so use only the 4.x API.
  kind: decision
  anchors:
  - gradle/libs.versions.toml#versions.okhttp contains 4.*
  still_true: true
  reason: It is still 4.12.0.
- title: Ktor 2 and Ktor 3 are both supported
  body: The catalog has a version for each, so a change to one network module usually belongs in the other too.
  kind: reference
  anchors:
  - gradle/libs.versions.toml contains ktor2 =
  - gradle/libs.versions.toml contains ktor3 =
  still_true: true
  reason: Both are still in the catalog.
- title: The project builds with Kotlin 2.2
  body: The Compose compiler plugin takes its version from the same catalog entry.
  kind: reference
  anchors:
  - gradle/libs.versions.toml#versions.kotlin contains 2.2.*
  still_true: false
  reason: It now builds with Kotlin 2.4.
- title: Gradle's configuration cache is on
  body: Build logic must not touch the project while a task runs.
  kind: gotcha
  anchors:
  - gradle.properties contains org.gradle.configuration-cache=true
  still_true: true
  reason: It is still on.
- title: The disk cache takes 2% of free space, between 10 and 250 MB
  body: Call maxSizeBytes on the builder for a fixed size.
  kind: reference
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/disk/DiskCache.kt#DiskCache.Builder contains maxSizePercent = 0.02
  - coil-core/src/commonMain/kotlin/coil3/disk/DiskCache.kt#DiskCache.Builder contains 10L * 1024 * 1024
  - coil-core/src/commonMain/kotlin/coil3/disk/DiskCache.kt#DiskCache.Builder contains 250L * 1024 * 1024
  still_true: true
  reason: All three numbers are the same.
- title: Data with no Keyer is never cached in memory
  body: newCacheKey returns null for it. Register a Keyer for a custom model, or set memoryCacheKey.
  kind: gotcha
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/memory/MemoryCacheService.kt#MemoryCacheService.newCacheKey contains if (key == null) { return null }
  still_true: true
  reason: It still returns null.
- title: Transformations put the size in the memory cache key
  body: So the same transformed image at another size is a miss.
  kind: gotcha
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/memory/MemoryCacheService.kt#MemoryCacheService.newCacheKey contains transformations.isNotEmpty()
  - coil-core/src/commonMain/kotlin/coil3/memory/MemoryCacheService.kt#MemoryCacheService.newCacheKey contains [EXTRA_SIZE] =
  still_true: true
  reason: The size is still added.
- title: A cached image that is one pixel off still counts as a hit
  body: The size check allows for rounding, even with exact precision.
  kind: reference
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/memory/MemoryCacheService.kt#MemoryCacheService.isCacheValueValidForSize contains <= 1)
  still_true: true
  reason: The tolerance is the same.
- title: execute returns an ErrorResult and does not throw
  body: Only cancellation is rethrown. Check the result's type instead of catching.
  kind: reference
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/RealImageLoader.kt#RealImageLoader.execute
  still_true: true
  reason: Errors are still returned.
- title: Only enqueue waits for the lifecycle to start
  body: execute runs at once, even while the activity is stopped.
  kind: reference
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/RealImageLoader.kt#RealImageLoader.execute contains if (type == REQUEST_TYPE_ENQUEUE) { requestDelegate.awaitStarted()
  still_true: true
  reason: Only enqueue waits.
- title: Error responses never reach the disk cache
  body: executeNetworkRequest throws HttpException for anything but 2xx and 304 before the response is written, so a 404 is fetched again each time.
  kind: gotcha
  anchors:
  - coil-network-core/src/commonMain/kotlin/coil3/network/NetworkFetcher.kt#NetworkFetcher.executeNetworkRequest contains throw HttpException(
  still_true: false
  reason: Some errors, 404 among them, are now cached.
- title: Offline requests are sent with only-if-cached
  body: When the connectivity check fails, NetworkFetcher adds that Cache-Control header, which shows up as a 504.
  kind: gotcha
  anchors:
  - coil-network-core/src/commonMain/kotlin/coil3/network/NetworkFetcher.kt#NetworkFetcher.newRequest contains "only-if-cached, max-stale=2147483647"
  - coil-network-core/src/commonMain/kotlin/coil3/network/NetworkFetcher.kt#NetworkFetcher.newRequest contains .isOnline()
  still_true: true
  reason: The header is still added.
- title: Android's memory cache takes 20% of the app's memory
  body: It is 15% on low-RAM devices.
  kind: reference
  anchors:
  - coil-core/src/androidMain/kotlin/coil3/util/contexts.kt#STANDARD_MEMORY_MULTIPLIER
  - coil-core/src/androidMain/kotlin/coil3/util/contexts.kt#LOW_MEMORY_MULTIPLIER
  still_true: true
  reason: Both shares are the same.
- title: Call setSafe before the first image loads
  body: Once the default singleton exists it throws "The singleton image loader has already been created". Tests can use setUnsafe.
  kind: gotcha
  anchors:
  - coil/src/commonMain/kotlin/coil3/SingletonImageLoader.kt#SingletonImageLoader.setSafe contains The singleton image loader has already been created
  still_true: true
  reason: It still throws.
- title: Bitmaps are limited to 4096 pixels a side
  body: That holds even for Size.ORIGINAL. Raise maxBitmapSize on the request for more.
  kind: gotcha
  anchors:
  - coil-core/src/commonMain/kotlin/coil3/request/imageRequests.kt#maxBitmapSizeKey contains Size(4_096, 4_096)
  still_true: true
  reason: The limit is the same.
