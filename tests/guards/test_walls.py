import pytest

from crawler_project.guards.walls import is_login_redirect, is_login_wall
from crawler_project.page.document import Document
from tests.support.site import prose

FORM = "<form><label>Name</label><input name=user><input type=password><button>Go</button></form>"
HIDDEN = f"<div hidden>{FORM}</div>"
LINKS = "".join(f"<a href=/{n}>Photo {n}</a>" for n in range(20))
TEXT = f"<p>{prose(1, 200)}</p>"


def judged(title, body, status):
    page = f"<title>{title}</title>{body}".encode()
    return is_login_wall(Document("http://h/a", [], page, status=status))


@pytest.mark.parametrize(
    ("title", "body", "status"),
    [
        ("", "", 401),
        ("", "<script>alert('请先登录');location.href='/login.php';</script>", 200),
        ("", '<meta http-equiv=refresh content="0;url=/login">', 200),
        ("Notice", "Your session has expired. Please <a href=/login>log in</a> again.", 200),
        ("Intranet", f"<img src=logo.png>{FORM}<a href=/lost>Lost your password?</a>", 200),
        ("Log in ‹ Example", f"<nav>{LINKS}</nav>{FORM}{TEXT}", 200),
        ("Example", f"<h1>Sign in to Example</h1>{FORM}{TEXT}", 200),
        ("用户登录-示例", FORM + TEXT, 200),
        ("Sign in", "<form><input type=email></form>", 200),
        ("Sign in", HIDDEN, 200),
        ("Sign in", FORM, 404),
        ("Login required - Wiki", f"{LINKS}<a href=/?title=Special:UserLogin>log in</a>", 200),
        ("Permission denied", f"{TEXT}{FORM}", 200),
        ("Forbidden", "<a href=/login>Log in</a>", 403),
    ],
)
def test_walls(title, body, status):
    assert judged(title, body, status)


@pytest.mark.parametrize(
    ("title", "body", "status"),
    [
        ("Page not found", HIDDEN + "Sorry", 404),
        ("Page not found", FORM + "Sorry", 404),
        ("Gone", f"<header>{FORM}</header>", 410),
        ("Error", FORM, 500),
        ("App", "<script>if (!a) location='/login'</script><script src=app.js></script>", 200),
        ("A post", f"<p>{prose(1, 30)}</p>Please <a href=/login>log in</a> to comment.", 200),
        ("Photos", FORM + LINKS, 200),
        ("Photo 3", FORM + "<img src=3.jpg>", 200),
        ("A short note", f"<aside>{FORM}</aside>Back at five.", 200),
        ("How to log in", FORM + TEXT, 200),
        ("Design in practice", FORM + TEXT, 200),
        ("Access denied", f"<aside>{FORM}</aside>{TEXT}", 200),
        ("Change password", "<form><input type=password><input type=password></form>", 200),
        ("Forbidden", "Forbidden", 403),
    ],
)
def test_pages_that_are_none(title, body, status):
    assert not judged(title, body, status)


@pytest.mark.parametrize(
    "target",
    [
        *("h/login", "h/wp-login.php?to=1", "h/users/sign_in", "h/Account/LogOn", "h/?do=login"),
        *("h/?title=Special:UserLogin", "h/session/new", "h/oauth2/authorize?id=1", "h/sso"),
        *("login.h/", "h/signin/identifier", "h/login.jsp;jsessionid=1", "h/userlogin.php"),
    ],
)
def test_redirects_to_a_login(target):
    assert is_login_redirect(302, f"http://{target}")


@pytest.mark.parametrize("status", [301, 302])
@pytest.mark.parametrize(
    "path",
    [
        *("/design-in-practice", "/catalog-on-sale", "/blog-in", "/design-in/3", "/analog-in"),
        *("/how-to-log-in", "/login-form-design-tips", "/docs/auth/tokens", "/a?from=/login"),
    ],
)
def test_pages_that_have_moved(path, status):
    assert not is_login_redirect(status, f"http://h{path}")
