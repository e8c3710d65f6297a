repository: square/okhttp
old: 0984bc3fc5d41c4814b953194d10e5ee77361f7d
latest: 1682d9bac8c03dffde2969b0b74d47649d0dbb52
memories:
- title: The mockwebserver directory is the Gradle project :mockwebserver3
  body: Run `./gradlew :mockwebserver3:test` for code in mockwebserver/. The project named `:mockwebserver` is the old API
    in mockwebserver-deprecated/.
  kind: gotcha
  anchors:
  - settings.gradle.kts contains project(":mockwebserver").name = "mockwebserver3"
  - settings.gradle.kts contains project(":mockwebserver-deprecated").name = "mockwebserver"
  still_true: true
  reason: Both projects are renamed as before.
- title: Choose the JDK and TLS platform for tests with system properties
  body: Pass `-Dtest.java.version=N` and `-Dokhttp.platform=NAME` to Gradle. Tests default to a Java 21 toolchain and the
    jdk9 platform, whichever JDK runs Gradle.
  kind: how-to
  anchors:
  - build.gradle.kts contains "test.java.version", "21"
  - build.gradle.kts contains "okhttp.platform", "jdk9"
  still_true: false
  reason: These are now Gradle project properties, passed with -P; the build no longer reads them from -D.
- title: The android-test project is missing unless an Android SDK is configured
  body: Set ANDROID_HOME, or `sdk.dir` in local.properties. Without either, the settings leave `:android-test` out and Gradle
    cannot find it.
  kind: gotcha
  anchors:
  - settings.gradle.kts contains if (androidHome != null || sdkDir != null) { include(":android-test")
  - settings.gradle.kts contains getenv("ANDROID_HOME")
  - settings.gradle.kts contains getProperty("sdk.dir")
  still_true: true
  reason: The same condition includes :android-test.
- title: OkHttp must keep working on Android API 21
  body: 'Guard any newer Android or Java API behind a version check: the library''s minSdk is 21.'
  kind: convention
  anchors:
  - okhttp/build.gradle.kts contains minSdk = 21
  still_true: true
  reason: minSdk is still 21.
- title: The build uses Kotlin 2.2
  body: The compiler is Kotlin 2.2, set in the version catalog. Check that a new compiler plugin supports that version.
  kind: reference
  anchors:
  - gradle/libs.versions.toml#versions.org-jetbrains-kotlin contains 2.2.*
  still_true: true
  reason: Kotlin is 2.2.21; only the catalog's key was renamed.
- title: Default timeouts are 10 seconds each, with no limit on the whole call
  body: Set `callTimeout` to bound a slowly trickling response. Connect, read and write timeouts default to 10 seconds, and
    the call timeout is off.
  kind: reference
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/OkHttpClient.kt#OkHttpClient.Builder contains callTimeout = 0
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/OkHttpClient.kt#OkHttpClient.Builder contains connectTimeout = 10_000
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/OkHttpClient.kt#OkHttpClient.Builder contains readTimeout = 10_000
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/OkHttpClient.kt#OkHttpClient.Builder contains writeTimeout = 10_000
  still_true: true
  reason: The four defaults are unchanged.
- title: Application interceptors run before retries and the cache, network interceptors after connecting
  body: Use a network interceptor to see each redirect and the real headers. The order is application interceptors, retry
    and follow-up, bridge, cache, connect, network interceptors. Web socket calls skip the network interceptors.
  kind: reference
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/connection/RealCall.kt#RealCall.getResponseWithInterceptorChain contains
    client.interceptors ... RetryAndFollowUpInterceptor ... BridgeInterceptor ... CacheInterceptor ... ConnectInterceptor
    ... client.networkInterceptors
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/connection/RealCall.kt#RealCall.getResponseWithInterceptorChain contains
    if (!forWebSocket) { ... client.networkInterceptors
  still_true: true
  reason: The same order, and web sockets still skip network interceptors.
- title: Only 5 asynchronous calls to one host run at once
  body: Raise `maxRequestsPerHost` on the Dispatcher if enqueued calls seem to stall. The defaults are 5 for each host and
    64 in all.
  kind: gotcha
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/Dispatcher.kt#Dispatcher contains maxRequestsPerHost = 5
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/Dispatcher.kt#Dispatcher contains maxRequests = 64
  still_true: true
  reason: The defaults are still 5 and 64.
- title: Setting Accept-Encoding yourself turns off transparent gzip
  body: Leave the header out, or decompress the body yourself. BridgeInterceptor asks for and unzips gzip only if the request
    has neither Accept-Encoding nor Range.
  kind: gotcha
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/http/BridgeInterceptor.kt#BridgeInterceptor.intercept contains if
    (userRequest.header("Accept-Encoding") == null && userRequest.header("Range") == null) { transparentGzip = true
  still_true: true
  reason: The condition is unchanged.
- title: The Authorization header is dropped on a redirect to another host
  body: Add credentials in an Authenticator or a network interceptor if the target needs them. The follow-up request loses
    Authorization when the new URL cannot reuse the connection.
  kind: gotcha
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/http/RetryAndFollowUpInterceptor.kt#RetryAndFollowUpInterceptor.buildRedirectRequest
    contains canReuseConnectionFor( ... removeHeader("Authorization")
  still_true: true
  reason: Authorization is still removed under the same condition.
- title: The cache stores only GET responses, on purpose
  body: Do not expect HEAD or POST responses to be cached. The specification allows some, but the maintainers judged the complexity
    not worth the benefit.
  kind: decision
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/Cache.kt#Cache.put contains if (requestMethod != "GET") { ... return null
  still_true: true
  reason: 'Close call: Cache.put still refuses all but GET; the opt-in cacheUrlOverride for POST was there at the old commit
    too.'
- title: A web socket closes when more than 16 MiB is queued to send
  body: Watch `queueSize()` and slow down. A send that would take the queue past 16 MiB returns false and closes the socket;
    it does not block.
  kind: gotcha
  anchors:
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/ws/RealWebSocket.kt#MAX_QUEUE_SIZE
  - okhttp/src/commonJvmAndroid/kotlin/okhttp3/internal/ws/RealWebSocket.kt#RealWebSocket.send contains > MAX_QUEUE_SIZE)
    { close( ... return false
  still_true: true
  reason: The same 16 MiB limit, close and false result.
