def test_home_shows_a_result_at_once(open_app, words):
    assert "smaller than PCP's" in words(open_app())

def test_link(open_app, words):
    app = open_app("explore", k=5, data="Helix (3-d)")
    assert "K = 5" in words(app)
