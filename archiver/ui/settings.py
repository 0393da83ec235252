"""Django's settings. `server/startup.py` fills in those that depend on the folder and the address."""

from pathlib import Path

FOLDER = Path()
ORIGIN = ""  # as a browser reaches the app, such as https://archive.example
REPLAY_ORIGIN = ""  # the other host name, for archived pages

APPS = ("base", "accounts", "sites", "harvests", "launch", "replay", "review", "access", "notifications")
INSTALLED_APPS = [
    *(f"archiver.ui.{app}" for app in APPS),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]
MIDDLEWARE = [
    "archiver.ui.replay.origin.middleware.replay_origin",
    "archiver.ui.server.limits.one_address",
    "django.middleware.security.SecurityMiddleware",
    "archiver.ui.base.headers.security_headers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "archiver.ui.server.limits.limited_size",
    "archiver.ui.accounts.archive.local_time",
    "archiver.ui.accounts.roles.RoleMiddleware",
    "archiver.ui.base.failures.FailureMiddleware",
]
ROOT_URLCONF = "archiver.ui.server.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "archiver.ui.base.templatetags.base",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "archiver.ui.base.forms.Renderer"

# A transaction takes the write lock at its start, so two writers wait for each other and neither fails.
SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"},
}
DATABASES = {"default": SQLITE | {"NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SECRET_KEY = "replaced by the one in the database"
AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "archiver.ui.base.failures.expired_form"
CSRF_USE_SESSIONS = True  # so that no cookie that another origin sets can stand in for the token
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
_RULES = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_RULES}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_RULES}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_RULES}.CommonPasswordValidator"},
    {"NAME": f"{_RULES}.NumericPasswordValidator"},
]

MAX_UPLOAD = 100_000_000  # bytes
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000  # of what is typed or pasted

LOCALE_PATHS: list[Path] = []
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("nl", "Nederlands")]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [("report", Path(__file__).parents[1] / "report" / "assets")]
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"terminal": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["terminal"], "level": "ERROR"},
}
